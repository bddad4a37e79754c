"""Results as tables of text, for the screen and the page alike."""

import statistics
from collections.abc import Sequence
from typing import Any

from rvm.tabular import NumberPredictions, Predictions
from studies.output import CompareSummary, ModelSummary, RunRecord, TuneSummary
from studies.output.records import SubsetScores
from studies.report.cells import Table, number, shown

TEST_MEASURES = {
    "log_loss": "Test log loss",
    "accuracy": "Test accuracy",
    "deviance": "Test deviance",
    "rmse": "Test RMSE",
    "mse": "Test MSE",
    "mae": "Test MAE",
    "r2": "Test R²",
    "coverage": "95% coverage",
}
_BASELINE_TITLES = {
    "constant": "Constant",
    "linear": "Linear model",
    "persistence": "Same as now",
    "seasonal": "Same as a season ago",
}


def tune_table(run: RunRecord, result: TuneSummary) -> Table:
    lowest, untuned = result.lowest_error_trial, result.untuned
    blocks = number(result.block_score)
    params = (result.params, lowest.params, untuned.params)
    return [
        ["", "Saved model", "Lowest error", "Untuned RVM"],
        ["Trial", str(result.trial), str(lowest.number), ""],
        *(
            [name, *(number(of_model.get(name)) for of_model in params)]
            for name in result.params | lowest.params | untuned.params
        ),
        [f"CV {run.metric}", number(result.cv_score), number(lowest.cv_score), ""],
        *([[f"CV {run.metric} on blocks", blocks, "", ""]] if blocks else []),
        *(
            [title, number(result.test[key], key), "", number(untuned.test[key], key)]
            for key, title in titles_of(result).items()
        ),
        [
            "Basis functions",
            str(result.n_vectors),
            shown(lowest.n_vectors or 0, f"{lowest.n_vectors} a fold"),
            str(untuned.n_vectors),
        ],
        ["Seconds, all runs", f"{result.seconds:.1f}", "", f"{untuned.seconds:.2f}"],
    ]


def front_table(run: RunRecord, result: TuneSummary, most_rows: int | None = None) -> Table:
    """Each size's best trial. If they are too many, the rows are spread over the sizes."""
    front, lowest = result.front or [], result.lowest_error_trial.cv_score
    step = len(front) // most_rows + 1 if most_rows else 1
    return [["Basis functions", f"CV {run.metric}", "Above the lowest", "Trial", ""]] + [
        [
            str(trial.n_vectors),
            number(trial.cv_score),
            shown(above := trial.cv_score / lowest - 1, f"{above:.1%}") if lowest else "",
            str(trial.number),
            "saved" * (trial.number == result.trial),
        ]
        for place, trial in enumerate(front)
        if place % step == 0 or trial is front[-1] or trial.number == result.trial
    ]


def baseline_table(result: ModelSummary) -> Table:
    """The saved model beside the plain baselines, on the same test rows."""
    scores = {"Saved model": result.test}
    scores |= {_BASELINE_TITLES[name]: found.test for name, found in result.baselines.items()}
    rows = [
        [title, *(number(test[key], key) for test in scores.values())]
        for key, title in titles_of(result).items()
        if key not in ("coverage", "mse")
    ]
    return [["", *scores], *rows]


def tabulate_subsets(result: ModelSummary) -> Table:
    """Return the scores on all test rows beside the secondary scores, or no rows without any."""
    subsets = {
        "Without suspect rows": result.without_suspects,
        "As new combinations": result.new_combinations,
    }
    if not (found := {title: subset for title, subset in subsets.items() if subset}):
        return []
    columns = {"All test rows": SubsetScores(n_test=result.n_test or 0, test=result.test), **found}
    return [
        ["", *columns],
        ["Rows", *(number(column.n_test) for column in columns.values())],
        *(
            [title, *(number(column.test[key], key) for column in columns.values())]
            for key, title in titles_of(result).items()
            if key != "mse"
        ),
    ]


def paired_test_table(result: CompareSummary) -> Table:
    return [["Pair", "Difference in the lowest CV error", "p, Holm-corrected", "Verdict"]] + [
        [
            f"{test.a} minus {test.b}",
            number(test.difference),
            shown(test.p_holm, f"{test.p_holm:.2g}"),
            "differ" if test.distinct else "cannot be told apart",
        ]
        for test in result.paired_tests
    ]


def titles_of(result: ModelSummary) -> dict[str, str]:
    """The titles of the task's test scores, in the order in which tables show them."""
    return {key: title for key, title in TEST_MEASURES.items() if key in result.test}


def compare_table(run: RunRecord, result: CompareSummary) -> Table:
    """A column per method, with the mean and standard deviation over the seeds."""
    header = ["", *(name + " (saved)" * (name == result.winner) for name in result.methods)]
    return [header] + [
        [title, *(_mean_and_deviation(method[key], key) for method in result.methods.values())]
        for key, title in _compared(run, result).items()
    ]


def compare_values(run: RunRecord, result: CompareSummary) -> list[list[Any]]:
    """The same for a spreadsheet: two columns of numbers for each method."""
    methods = result.methods
    return [["", *(f"{name}{end}" for name in methods for end in ("", " sd"))]] + [
        [title, *(value for method in methods.values() for value in _moments(method[key]))]
        for key, title in _compared(run, result).items()
    ]


def seed_values(result: CompareSummary) -> list[list[Any]]:
    measures = [name for name in next(iter(result.methods.values())) if name != "params"]
    return [["method", "seed", *measures]] + [
        [name, seed, *(method[measure][i] for measure in measures)]
        for name, method in result.methods.items()
        for i, seed in enumerate(result.seeds)
    ]


def worst_table(stored: Predictions) -> Table:
    is_number = isinstance(stored, NumberPredictions)
    details = ["Error", "95% from", "to"] if is_number else ["Probability of the actual"]
    rows = [["Row", "Actual", "Predicted", *details, "Note"]]
    for miss in stored.worst:
        more = [number(miss.probability, "accuracy")]
        if miss.interval:
            more = [*map(number, (float(miss.actual) - float(miss.predicted), *miss.interval))]
        rows.append([str(miss.row), number(miss.actual), number(miss.predicted), *more, miss.note])
    return rows if any(miss.note for miss in stored.worst) else [row[:-1] for row in rows]


def _compared(run: RunRecord, result: CompareSummary) -> dict[str, str]:
    return {
        "cv_score": f"CV {run.metric}",
        "lowest_cv_score": "Lowest CV error",
        **{f"test_{key}": title for key, title in titles_of(result).items()},
        "n_vectors": "Basis functions",
        "share_pruned": "Weights pruned",
        "trials_to_1_percent": "Trials to 1% of best",
        "seconds": "Seconds",
    }


def _moments(values: Sequence[Any]) -> tuple[float | None, float | None]:
    known = [value for value in values if value is not None]
    mean = float(statistics.mean(known)) if known else None
    return mean, statistics.stdev(known) if len(known) > 1 else None


def _mean_and_deviation(values: Sequence[Any], measure: str) -> str:
    mean, deviation = _moments(values)
    if measure == "n_vectors" and not mean:  # a linear model has none
        return ""
    spread = number(float(f"{deviation or 0:.2g}"), measure)
    is_visible = deviation and deviation > 1e-9 * abs(mean or 0) and spread != "0.0%"
    return f"{number(mean, measure)} ± {spread}" if is_visible else number(mean, measure)
