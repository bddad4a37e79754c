"""Results as sentences, for the screen and the page alike."""

import math
import statistics
from collections.abc import Iterator, Sequence

from rvm.tabular import ClassScores, RegressionScores, Scores
from studies.output import CompareSummary, ModelSummary, RunRecord, TuneSummary
from studies.report.cells import listed, number
from studies.report.tables import titles_of
from swarm_checks import counted

_FEW_ROWS = 100
_FEWEST_TO_SETTLE, _LATE, _SMALL_GAIN = 15, 1 / 3, 0.01
_PLAIN = {
    "constant": "a constant",
    "linear": "a linear model",
    "persistence": '"same as now"',
    "seasonal": '"same as a season ago"',
}
_BASELINES = {
    "untuned": "the untuned RVM",
    "svr": "the tuned SVR",
    "svc": "the tuned SVC",
    "linear": "the linear model",
}


def caveats(result: ModelSummary) -> list[str]:
    """What to keep in mind about the test scores."""
    refit = (
        f"The scores are those of a fit to the {result.n_train} training rows. The saved model was "
        f"then refitted on all {result.n_refit} rows, the test rows included."
    )
    return [
        *_describe_secondary_scores(result),
        *_uncertainty(result),
        *([refit] if result.n_refit else []),
    ]


def _describe_secondary_scores(result: ModelSummary) -> Iterator[str]:
    if inliers := result.without_suspects:
        suspects = counted((result.n_test or 0) - inliers.n_test, "suspect row")
        yield (
            f"The test scores cover all {result.n_test} test rows. Without {suspects}, "
            f"{_describe_error(inliers.test)}."
        )
    if new := result.new_combinations:
        yield (
            f"{new.n_repeated} of the {result.n_test} test rows repeat a training row's inputs in "
            f"every column but {new.varying_column!r}. On new combinations of the other inputs, "
            f"{_describe_error(new.test)} ({counted(new.n_test, 'test row')}, each predicted by a "
            "fit without its combination)."
        )
    if ranks := result.rank_correlation:
        error = "" if ranks.standard_error is None else f" ± {ranks.standard_error:.3f}"
        yield (
            "The mean rank correlation (Spearman) of prediction and target within dates is "
            f"{ranks.mean:.3f}{error}, over {counted(ranks.n_dates, 'test date')}."
        )


def _describe_error(scores: Scores) -> str:
    if isinstance(scores, ClassScores):
        return f"the log loss is {number(scores.log_loss)} and the accuracy {scores.accuracy:.1%}"
    return f"the RMSE is {number(scores['rmse'])}"


def _uncertainty(result: ModelSummary) -> list[str]:
    """With few test rows, how far the scores could be from those on many."""
    errors = result.test_standard_errors
    if not errors or (result.n_test or 0) >= _FEW_ROWS:
        return []
    spans = [
        f"{title.removeprefix('Test ')} {number(result.test[key], key)} ± "
        + number(float(f"{errors[key]:.2g}"), key)
        for key, title in titles_of(result).items()
        if key in errors and key != "mse"
    ]
    return [
        f"With only {result.n_test} test rows the scores are uncertain. With their standard "
        f"errors they are: {', '.join(spans)}."
    ]


def model_answer(run: RunRecord, result: ModelSummary) -> list[str]:
    sentences = [*_test_answer(run, result), *_beside_baselines(result), *caveats(result)]
    if result.block_score is not None:
        sentences.append(
            f"With whole blocks of neighbouring rows held out, its CV {run.metric} is "
            f"{number(result.block_score)}, against {number(result.cv_score)} at random."
        )
    return sentences


def _test_answer(run: RunRecord, result: ModelSummary) -> list[str]:
    test = result.test
    size = (
        f"The saved model predicts {run.target} from "
        f"{counted(result.n_vectors, 'basis function')}, learned from "
        f"{result.n_refit or result.n_train} rows."
    )
    if isinstance(test, ClassScores):
        return [
            size,
            f"On rows that it never saw, it gets {test.accuracy:.1%} right, with a log loss of "
            f"{number(test.log_loss)}.",
        ]
    assert isinstance(test, RegressionScores)
    fit = "" if test.r2 is None else f" and R² is {test.r2:.3f}"
    return [
        size,
        f"On rows that it never saw, its RMSE is {number(test.rmse)}{fit}.",
        f"Its 95% intervals hold {test.coverage:.1%} of those rows.",
    ]


def tune_answer(run: RunRecord, result: TuneSummary) -> list[str]:
    test = result.untuned.test
    if isinstance(test, ClassScores):
        error = f"a log loss of {number(test.log_loss)}"
    else:
        error = f"an RMSE of {number(test['rmse'])}"
    return [
        *model_answer(run, result),
        f"An untuned RVM has {error}, with {counted(result.untuned.n_vectors, 'basis function')}.",
    ]


def _beside_baselines(result: ModelSummary) -> list[str]:
    key, name = (
        ("log_loss", "log loss") if isinstance(result.test, ClassScores) else ("rmse", "RMSE")
    )
    ratios = {
        _PLAIN[plain]: result.test[key] / found.test[key]
        for plain, found in result.baselines.items()
        if found.test[key]
    }
    parts = [
        f"level with that of {plain}"
        if abs(ratio - 1) < 0.005
        else f"{min(1 - ratio, 0.99):.0%} below that of {plain}"
        if ratio < 1
        else f"{ratio - 1:.0%} above that of {plain}"
        for plain, ratio in ratios.items()
    ]
    return [f"Its {name} is {listed(parts)}."] if parts else []


def trust_answer(result: ModelSummary) -> str:
    if result.distrust:
        return "Not as it stands: see the reasons above."
    if not result.baselines:
        return "This run predates the checks. Repeat the command to make them."
    notes = " But read the notes below." if result.other_warnings else ""
    return (
        "Yes, on rows like those it was tested on. It beats every naive baseline by more than "
        "chance, no linear model clearly beats it, and its "
        f"test error is not far above its CV error. {_on_coverage(result)}{notes}"
    )


def _on_coverage(result: ModelSummary) -> str:
    if (held := result.test.get("coverage")) is None:
        return "It predicts every class."
    if abs(held - 0.95) <= max(2 * math.sqrt(0.95 * 0.05 / (result.n_test or 1)), 0.025):
        return "Its intervals hold about what they promise."
    return (
        f"Its intervals are {'somewhat too narrow' if held < 0.95 else 'wider than they need be'}."
    )


def search_answer(run: RunRecord, result: TuneSummary) -> str:
    """How many trials ran, with which samplers, and what ended them."""
    stages = [f"{stage.name} until trial {stage.until_trial}" for stage in run.earlier_samplers]
    samplers = ", then ".join([*stages, result.sampler])
    ran = f"{counted(result.n_trials, 'trial')} ran, with {samplers}."
    why = {
        "timeout": "The time limit (--timeout) cut the search short",
        "stopping rule": "The stopping rule ended the search",
    }
    return (
        f"{ran} {why[result.stopped_by]}: {run.n_trials} were asked for."
        if result.stopped_by
        else ran
    )


def settling(errors: Sequence[float]) -> str:
    """`errors` has one for each trial, in order, and NaN for one that did not run every fold."""
    if len(errors) < _FEWEST_TO_SETTLE:
        return "That is too few to say whether the search had settled."
    late = round(_LATE * len(errors))
    before, after = (
        min((e for e in own if e == e), default=math.inf) for own in (errors[:-late], errors)
    )
    gain = 1 - after / before if 0 < before > after else 0.0
    if gain < _SMALL_GAIN:
        change = f"lowered the CV error by only {gain:.1%}" if gain >= 5e-4 else "gained nothing"
        return f"The search had settled: the last {late} trials {change}."
    return (
        f"The search had not settled: the last {late} trials lowered the CV error by {gain:.1%}. "
        "Repeat the command with more --trials."
    )


def compare_answer(run: RunRecord, result: CompareSummary) -> list[str]:
    winner = result.winner
    # A baseline has one model, whose error is its lowest.
    means = {
        name: statistics.fmean(method["cv_score" if name in _BASELINES else "lowest_cv_score"])
        for name, method in result.methods.items()
    }
    sentences = [
        f"Over {counted(len(result.seeds), 'seed')} of {counted(result.n_trials, 'trial')}, "
        f"{winner} finds the lowest CV {run.metric} of the samplers, "
        f"{number(means[winner])} on average.",
        f"The saved model is from {winner}'s best run, seed {result.seed}.",
    ]
    verdicts = {
        test.b if test.a == winner else test.a: test.distinct
        for test in result.paired_tests
        if winner in (test.a, test.b)
    }
    if beaten := [name for name, distinct in verdicts.items() if distinct]:
        sentences.append(f"{winner} is better than {listed(beaten)} (paired tests, Holm, 5%).")
    if tied := [name for name, distinct in verdicts.items() if not distinct]:
        sentences.append(f"{winner} cannot be told apart from {listed(tied)}.")
    if better := [
        text for name, text in _BASELINES.items() if means.get(name, means[winner]) < means[winner]
    ]:
        sentences.append(
            f"The CV error is lower still for {listed(better)}, but no baseline is saved."
        )
    return sentences


def compare_legend(run: RunRecord, result: CompareSummary) -> str:
    spread = "A cell is the mean over the seeds ± their standard deviation, if they differ. "
    return (
        f'{spread * (len(result.seeds) > 1)}"CV {run.metric}" is that of the model that a run '
        'saves, which may trade a little error for fewer basis functions. "Lowest CV error" is '
        "that of its best trial, and chooses the winner."
    )
