"""Whether a model's test scores give reason not to trust it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr, stdtrit

from rvm.arrays import Array, Indices
from rvm.tabular import Dataset, Scores, as_numbers, label_of
from studies.output import PlainBaseline
from studies.problem import Problem
from studies.results.interval_width import measure_excess_width
from studies.results.plain import Answers, plain_answers

_BLOCKS, _FEWEST_BLOCKS = 20, 5
_CLEAR_LEAD = 0.03  # the share of the error by which a linear model must lead
_FAR_ABOVE, _SURELY_ABOVE = 1.5, 1.1  # test error over CV error
_TRIFLE = 0.02  # of the constant's error: below it, nobody minds how two errors compare
_LOW_COVERAGE, _FAIR_COVERAGE, _BY_CHANCE = 0.88, 0.94, 0.005
_ENOUGH_OF_A_CLASS = 5
_GAIN_SIGNIFICANCE = 0.05  # one-sided
_DECISIVE_RATIO = 0.5
_FEW_TEST_ROWS = 30
_MAX_TRAINING_ROWS = 2000  # on which the width of the intervals is checked
_NAMES = {
    "constant": "a constant",
    "linear": "a linear model",
    "persistence": '"same as now" (persistence)',
    "seasonal": '"same as a season ago" (seasonal)',
}


@dataclass(frozen=True)
class Verdict:
    baselines: dict[str, PlainBaseline]
    standard_errors: dict[str, float]
    distrust: list[str]  # the gravest first


def judge(model: Any, test: Scores, cv_score: float, data: Dataset, problem: Problem) -> Verdict:
    task, rows = problem.task, problem.test
    X, y, weights = problem.rows(rows)
    ours, plain = Answers.of(model, X), plain_answers(data, problem)
    everything = np.arange(len(rows))
    parts = [part for part in _all_but_a_block(problem) if weights is None or weights[part].any()]

    def score_part(answers: Answers, part: Indices) -> Scores:
        return task.scores(answers, part, y[part], None if weights is None else weights[part])

    def compute_losses(answers: Answers, subset: Indices = everything) -> Array:
        """Return the loss on `subset`, and then without each block that has rows in it."""
        subparts = (np.intersect1d(part, subset) for part in parts)
        scored = [subset, *(part for part in subparts if 0 < len(part) < len(subset))]
        scored = [part for part in scored if weights is None or weights[part].any()]
        return np.array([score_part(answers, part)[task.scoring] for part in scored])

    scores = pd.DataFrame([dict(score_part(ours, part)) for part in parts], dtype=float)
    errors = {str(name): _standard_error(column.to_numpy()) for name, column in scores.items()}
    if coverage := test.get("coverage"):
        share = (coverage * len(rows) + 2) / (len(rows) + 4)  # or 100% would seem certain
        errors["coverage"] = math.sqrt(share * (1 - share) / (len(rows) + 4))
    own = compute_losses(ours)
    theirs = {name: compute_losses(answers) for name, answers in plain.items()}
    unbeaten = [name for name in plain if name != "linear" and not has_gain(own, theirs[name])]
    inlier_losses = {}
    inliers = np.flatnonzero(np.isin(rows, problem.unsuspected_rows))
    if len(problem.suspect_rows) and (weights is None or weights[inliers].any()):
        found = {name: compute_losses(a, inliers) for name, a in {"model": ours, **plain}.items()}
        inlier_losses = {name: losses[0] for name, losses in found.items()}
        unbeaten = [name for name in unbeaten if not has_gain(found["model"], found[name])]
    baseline_warnings = [*_beaten(own, theirs, inlier_losses, task.metric)]
    if unbeaten and not baseline_warnings:
        best = min(unbeaten, key=lambda name: theirs[name][0])
        baseline_warnings = [
            _describe_insignificant_gain(best, own[0], theirs[best][0], task.metric, len(rows))
        ]
    return Verdict(
        {name: PlainBaseline(score_part(a, everything)) for name, a in plain.items()},
        {name: error for name, error in errors.items() if math.isfinite(error)},
        [
            *baseline_warnings,
            *_too_narrow(test.get("coverage"), len(rows)),
            *(_check_excess_width(model, X, y, data) if test.get("coverage") else ()),
            *_worse_than_in_the_folds(
                own, cv_score, _growth(data, X), theirs["constant"][0], task.metric
            ),
            *(() if task.is_number else _never_predicted(model, ours, y, data)),
        ],
    )


def _all_but_a_block(problem: Problem) -> list[Indices]:
    """Indices into the test rows. A block is whole groups, or a stretch of time.

    The rows of one machine or one week err together, so they tell less than their number says.
    """
    groups = problem.split.groups[problem.test]
    places = np.unique(groups, return_inverse=True)[1]
    if places.max() + 1 < _FEWEST_BLOCKS:
        places = np.arange(len(groups))
    blocks = places * _BLOCKS // (places.max() + 1)
    return [part for b in np.unique(blocks) if len(part := np.flatnonzero(blocks != b)) > 1]


def _standard_error(left_out: Array) -> float:
    """The jackknife's, from a score's values with each block left out in turn."""
    if (count := len(left_out)) < 2:
        return math.inf
    return math.sqrt(1 - 1 / count) * math.hypot(*(left_out - np.sum(left_out / count)))


def has_gain(losses: Array, baseline_losses: Array) -> bool:
    """Return whether `losses` are significantly lower, by a paired t-test over the blocks.

    Both hold the loss on all rows, and then without each block. The statistic is the logarithm of
    their ratio, whose standard error does not grow with the baseline's loss as a difference's does.
    On a few blocks that test has little power, so a loss under half the baseline's passes too.
    """
    if len(losses) > _FEWEST_BLOCKS and losses[0] < _DECISIVE_RATIO * baseline_losses[0]:
        return True
    tiny = np.finfo(float).tiny
    gains = np.log(np.maximum(baseline_losses, tiny)) - np.log(np.maximum(losses, tiny))
    critical_value = stdtrit(max(len(gains) - 2, 1), 1 - _GAIN_SIGNIFICANCE)
    return bool(gains[0] > critical_value * _standard_error(gains[1:]))


def _describe_insignificant_gain(
    name: str, loss: float, baseline_loss: float, metric: str, row_count: int
) -> str:
    losses = f"its {metric} is {loss:.4g}, against {baseline_loss:.4g} for that baseline"
    if row_count < _FEW_TEST_ROWS:
        return (
            f"There are too few test rows ({row_count}) to tell whether the model beats "
            f"{_NAMES[name]}: {losses}, which chance could explain. Test it on more rows."
        )
    return (
        f"The model does not beat {_NAMES[name]} on the test rows by more than chance: {losses}. "
        "Do not rely on it to do better."
    )


def _beaten(
    own: Array, theirs: dict[str, Array], inlier_losses: dict[str, float], metric: str
) -> Iterator[str]:
    """On a table that is linear, a linear model leads half the time by chance. That is no news.

    `inlier_losses` are those without the suspect test rows, if there are any.
    """
    winners = {name: found[0] for name, found in theirs.items() if found[0] <= own[0] > 0}
    lead = own - theirs["linear"]
    is_clear = lead[0] > max(_CLEAR_LEAD * own[0], 2 * _standard_error(lead[1:]))
    if not is_clear or own[0] < _TRIFLE * theirs["constant"][0]:
        winners.pop("linear", None)
    if winners:
        name = min(winners, key=winners.__getitem__)
        advice = "Use a linear model." if name == "linear" else "Do not rely on it."
        if inlier_losses and inlier_losses["model"] < inlier_losses[name]:
            advice = (
                f"Without the suspect test rows it does, with {inlier_losses['model']:.4g} against "
                f"{inlier_losses[name]:.4g}. Check those rows before you rely on it."
            )
        yield (
            f"The model does not beat {_NAMES[name]} on the test rows: its {metric} is "
            f"{own[0]:.4g}, against {winners[name]:.4g} for that baseline. {advice}"
        )


def _too_narrow(coverage: float | None, n_rows: int) -> Iterator[str]:
    if coverage is None or coverage >= _LOW_COVERAGE:
        return
    if bdtr(round(coverage * n_rows), n_rows, _FAIR_COVERAGE) < _BY_CHANCE:
        yield (
            f"The 95% intervals hold only {coverage:.0%} of the test rows. Their coverage is far "
            "below the promise, so do not rely on them."
        )


def _check_excess_width(model: Any, X: pd.DataFrame, y: Array, data: Dataset) -> Iterator[str]:
    sample = data.sample(_MAX_TRAINING_ROWS, data.seed)
    if ratio := measure_excess_width(model, (X, y), (data.frame.iloc[sample], data.y[sample])):
        yield (
            f"The 95% intervals are far too wide: {ratio:.1f} times the width that the test errors "
            "need. They overstate the uncertainty of the predictions."
        )


def _growth(data: Dataset, X: pd.DataFrame) -> float:
    """The errors of a series that grows by factors grow with it, and that is no cause for alarm."""
    if data.anchor is None:
        return 1.0
    sizes = [
        np.sqrt(np.mean(data.anchor.line(as_numbers(rows.iloc[:, data.anchor.column]))[1] ** 2))
        for rows in (X, *(data.frame.iloc[held_out] for _, held_out in data.divisions))
    ]
    return max(float(sizes[0] / np.mean(sizes[1:])), 1.0)


def _worse_than_in_the_folds(
    own: Array, cv_score: float, growth: float, constant: float, metric: str
) -> Iterator[str]:
    is_sure = own[0] - 2 * _standard_error(own[1:]) > _SURELY_ABOVE * growth * cv_score
    if is_sure and own[0] > max(_FAR_ABOVE * growth * cv_score, _TRIFLE * constant):
        yield (
            f"The test {metric}, {own[0]:.4g}, is far above the CV {metric}, {cv_score:.4g}. The "
            "test rows differ from the training rows, as after a drift, and new rows may too."
        )


def _never_predicted(model: Any, ours: Answers, y: np.ndarray, data: Dataset) -> Iterator[str]:
    """A class with few test rows may be missed by chance, so its training rows are asked too."""
    unpredicted = []
    for label in np.setdiff1d(np.union1d(model.classes_, y), ours.predict(np.arange(len(y)))):
        own_rows = data.frame[data.y == label].iloc[:1000]
        is_telling = np.count_nonzero(y == label) >= _ENOUGH_OF_A_CLASS or own_rows.empty
        if is_telling or label not in model.predict(own_rows):
            unpredicted.append(repr(label_of(label)))
    if unpredicted:
        yield (
            f"The model never predicts the class {', '.join(unpredicted)} on the test rows. To "
            "find such rows, rank them by their probability, or give the class more weight."
        )
