"""Notes flag out-of-distribution rows, and about 1% of the rows from the training distribution."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

from rvm import RVC, RVR, PoissonRVR, load_model, save_model
from rvm.tabular import make_table_model
from rvm.tabular.mahalanobis import GaussianModel
from rvm.tabular.splits import GroupSplit, TimeSplit

SEEDS = range(5)


def fit_model(X, split=None):
    return make_table_model(DummyRegressor()).fit(X, np.zeros(len(X)), split=split)


def compute_note_rate(model, X):
    return np.mean(model.notes(X) != "")


def make_mixtures(rng, row_count):
    return pd.DataFrame(100 * rng.dirichlet([5] * 4, row_count), columns=[*"abcd"])


def mask_cells(rng, X, rate):
    return X.mask(rng.random(X.shape) < rate)


FAMILIES = {
    "uniform": lambda rng, n: pd.DataFrame(rng.random((n, 4))),
    "lognormal": lambda rng, n: pd.DataFrame(rng.lognormal(size=(n, 6))),
    "many columns": lambda rng, n: pd.DataFrame(rng.normal(size=(n, 80))),
    "counts": lambda rng, n: pd.DataFrame(rng.poisson([0.05, 1, 20], (n, 3))),
    "collinear with missing values": lambda rng, n: mask_cells(rng, make_mixtures(rng, n), 0.15),
    "rare missing values": lambda rng, n: mask_cells(rng, pd.DataFrame(rng.random((n, 20))), 0.02),
    "rare categories": lambda rng, n: pd.DataFrame({"id": [f"c{i}" for i in rng.zipf(1.5, n)]}),
}


# In 40 rows, half of the columns with rare missing values have none, so those are not usual.
@pytest.mark.parametrize(
    ("family", "row_count", "max_rate"),
    [(family, 400, 0.015) for family in FAMILIES]
    + [(family, 40, 0.05) for family in FAMILIES if family != "rare missing values"],
)
def test_few_rows_from_the_training_distribution_have_a_note(family, row_count, max_rate):
    rates = []
    for seed in SEEDS:
        X = FAMILIES[family](np.random.default_rng(seed), row_count + 2000)
        rates.append(compute_note_rate(fit_model(X[:row_count]), X[row_count:]))
    assert np.mean(rates) < max_rate and max(rates) < 3 * max_rate


def test_few_rows_of_new_groups_and_later_times_have_a_note():
    rates = []
    for seed in SEEDS:
        rng, index = np.random.default_rng(seed), np.arange(1000)
        grouped = pd.DataFrame(rng.normal(size=(100, 3)).repeat(10, axis=0))
        model = fit_model(grouped[:500], GroupSplit(index[:500] // 10))
        series = pd.Series(rng.normal(size=1000)).ewm(alpha=0.2).mean()
        lagged = pd.DataFrame({"now": series, "before": series.shift(), "step": index})
        forecaster = fit_model(lagged[:850], TimeSplit(index[:850], index[:850], 0))
        rates += [compute_note_rate(model, grouped[500:])]
        rates += [compute_note_rate(forecaster, lagged[850:])]
    assert np.mean(rates) < 0.02


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("row_count", "missing_rate"), [(60, 0), (300, 0.1)])
def test_a_mixture_with_an_impossible_sum_has_a_note(seed, row_count, missing_rate):
    rng = np.random.default_rng(seed)
    X = make_mixtures(rng, row_count).assign(other=rng.lognormal(size=row_count))
    rows = pd.DataFrame([[38] * 4 + [1], [38] * 4 + [np.nan], [25] * 4 + [1]], columns=X.columns)
    notes = fit_model(mask_cells(rng, X, missing_rate)).notes(rows)
    assert all(note.endswith("unusual combination: a, b, c, d") for note in notes[:2])
    assert notes[2] == ""


def test_the_distance_with_missing_values_equals_the_marginal_distance():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 5)) @ rng.normal(size=(5, 5))
    model = GaussianModel.fit(values, values.std(axis=0), ridge=0.01)
    values[rng.random(values.shape) < 0.4] = np.nan
    covariance, expected = np.linalg.inv(model.precision), []
    for scores in (values - model.mean) / model.scale:
        known = ~np.isnan(scores)
        expected.append(scores[known] @ np.linalg.solve(covariance[known][:, known], scores[known]))
    assert model.compute_distances(values) ** 2 == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_value_just_outside_has_a_note_at_a_sharp_end_or_in_a_shifted_table(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"minutes": 10 + rng.exponential(30, 300)})
    model, maximum = fit_model(X), X["minutes"].max()
    expected = "outside the training data: minutes"
    assert model.notes(pd.DataFrame({"minutes": [2, maximum + 1]})).tolist() == [expected, ""]
    shifted = pd.DataFrame({"minutes": [maximum + 1] * 10 + [40] * 10})
    assert model.notes(shifted).tolist() == [expected] * 10 + [""] * 10


@pytest.mark.parametrize("seed", SEEDS)
def test_usual_missing_values_have_a_note_only_in_excess(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((300, 6)), columns=[*"abcdef"])
    model = fit_model(mask_cells(rng, X, 0.05).assign(f=X["f"]))
    row = X[:1] * 0 + 0.5
    assert model.notes(row.assign(a=np.nan))[0] == ""
    assert model.notes(row.assign(f=np.nan))[0] == "blank: f"
    assert model.notes(row * np.nan)[0] == "blank: a, b, c, d, e, f"
    assert set(model.notes(X.assign(a=np.nan))) == {"blank: a"}


@pytest.mark.parametrize("estimator", [RVR(), PoissonRVR(), RVC()])
def test_a_saved_model_gives_the_same_notes(estimator, tmp_path):
    rng = np.random.default_rng(0)
    X = make_mixtures(rng, 80)
    model = make_table_model(estimator).fit(mask_cells(rng, X, 0.05), (X["a"] // 25).to_numpy())
    save_model(model, tmp_path / "m.rvm")
    rows = mask_cells(rng, X * rng.uniform(0.5, 2, (80, 1)), 0.1)
    notes = model.notes(rows).tolist()
    assert any("unusual combination" in note for note in notes)
    assert load_model(tmp_path / "m.rvm").notes(rows).tolist() == notes
