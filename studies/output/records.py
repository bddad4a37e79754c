"""The records that a run stores. A field's name is its key in the JSON file."""

from dataclasses import dataclass, field
from typing import Any, Literal

from rvm.tabular import Scores, TaskName

Kind = Literal["tune", "compare"]
Stop = Literal["timeout", "stopping rule"]
# This number rises when a default changes so that the same command gives other rows or scores.
DEFAULTS = 3
SEED_ENTRY = "the seed"  # in a run's fingerprint
VERSION_ENTRY = "the version"  # of the objective; the first release did not record it
POPULATION_ENTRY = "the population"  # only in the fingerprint of a comparison


@dataclass(frozen=True)
class ColumnUse:
    name: str
    use: str  # in words, for people only
    relevance: float


@dataclass(frozen=True)
class SplitRecord:
    kind: str  # "random", "group" or "time"
    by: list[str]  # the columns; none for a split in the order of the rows


@dataclass(frozen=True)
class EarlierSampler:
    name: str
    until_trial: int  # the number of the first trial that it no longer ran


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    """run.json: all that is known of a run before its search starts."""

    kind: Kind
    finished: bool
    data: str
    target: str
    task: TaskName
    metric: str
    command: str
    storage: str | None  # without its password
    versions: dict[str, str]
    fingerprint: dict[str, Any]
    missing: list[str]
    notes: list[str]
    warnings: list[str]
    columns: list[ColumnUse]
    n_trials: int
    studies: dict[str, list[str]]  # by sampler, the names of its studies, one per seed
    defaults: int = 1  # the value of DEFAULTS when the run was made
    restarts: int = 0  # how often a change of defaults has made the run begin new studies
    earlier_samplers: list[EarlierSampler] = field(default_factory=list)  # of a resumed `tune`

    @property
    def seed(self) -> int:
        return int(self.fingerprint[SEED_ENTRY])


@dataclass(frozen=True)
class PlainBaseline:
    test: Scores


@dataclass(frozen=True, kw_only=True)
class SubsetScores:
    """The scores on `n_test` of the test rows."""

    n_test: int
    test: Scores


@dataclass(frozen=True, kw_only=True)
class NewCombinationScores(SubsetScores):
    """Test rows, scored by fits to no row that equals them in all inputs but `varying_column`."""

    varying_column: str
    n_repeated: int  # of all test rows, those that the training rows do repeat in this way


@dataclass(frozen=True, kw_only=True)
class RankCorrelation:
    """Spearman's correlation of prediction and target within each date of a panel's test rows."""

    mean: float
    standard_error: float | None  # None for a single date
    n_dates: int


@dataclass(frozen=True, kw_only=True)
class ModelSummary:
    """A trial that was refitted on all training rows, and scored on the test rows."""

    n_rows: int
    n_train: int
    trial: int
    params: dict[str, Any]
    cv_score: float
    n_vectors: int  # every basis function: the vectors, and the terms beside them
    test: Scores
    warnings: list[str]
    split: SplitRecord | None = None  # version 1 did not record it
    block_score: float | None = None  # as cv_score, on blocks of rows, if their order is in doubt
    # Version 1 had none of these five.
    n_refit: int | None = None  # the rows that the saved model was fitted on, if after the scoring
    n_test: int | None = None  # the test rows that are scored
    test_standard_errors: dict[str, float] = field(default_factory=dict)
    baselines: dict[str, PlainBaseline] = field(default_factory=dict)
    distrust: list[str] = field(default_factory=list)  # the first of the warnings, and the gravest
    without_suspects: SubsetScores | None = None  # only if some test rows look faulty
    new_combinations: NewCombinationScores | None = None  # only if most test rows repeat one
    rank_correlation: RankCorrelation | None = None  # only for a panel

    @property
    def other_warnings(self) -> list[str]:
        return self.warnings[len(self.distrust) :]


@dataclass(frozen=True, kw_only=True)
class TrialSummary:
    number: int
    params: dict[str, Any]
    cv_score: float
    n_vectors: int | None  # the mean over the folds


@dataclass(frozen=True, kw_only=True)
class UntunedSummary:
    params: dict[str, Any]
    n_vectors: int
    test: Scores
    seconds: float


@dataclass(frozen=True, kw_only=True)
class TuneSummary(ModelSummary):
    """result.json of `tune`."""

    n_trials: int
    lowest_error_trial: TrialSummary
    ranges: dict[str, tuple[float, float]]
    feature_relevance: dict[str, float]
    front: list[TrialSummary] | None = None  # from the smallest; only if it was searched for
    untuned: UntunedSummary
    sampler: str
    seed: int
    seconds: float
    stopped_by: Stop | None = None  # only if fewer trials ran than were asked for


@dataclass(frozen=True, kw_only=True)
class SamplerRun(ModelSummary):
    """runs/*.json of `compare`, for one sampler and seed."""

    n_trials: int
    lowest_cv_score: float
    trials_to_1_percent: int
    seconds: float
    best: bool = False  # whether --best chose the trial


@dataclass(frozen=True, kw_only=True)
class BaselineRun:
    """runs/*.json of `compare`, for one baseline and seed."""

    cv_score: float
    n_vectors: int
    test: Scores
    seconds: float
    n_trials: int


@dataclass(frozen=True, kw_only=True)
class PairedTest:
    a: str
    b: str
    difference: float  # the mean of a's lowest CV errors, minus b's
    p: float
    p_holm: float
    distinct: bool


@dataclass(frozen=True, kw_only=True)
class CompareSummary(SamplerRun):
    """result.json of `compare`: the winner's best run, and every method's measures."""

    winner: str
    sampler: str
    seed: int
    seeds: list[int]
    methods: dict[str, dict[str, list[Any]]]  # by method, then by measure, then by seed
    paired_tests: list[PairedTest]


Summary = TuneSummary | CompareSummary
