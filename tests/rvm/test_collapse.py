"""Tables on which a kernel model easily fails. Each is judged on fresh rows, beside a peer."""

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import RidgeCV
from sklearn.metrics import log_loss
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.model_selection import GridSearchCV

from optuna_swarm import SOASampler
from rvm.objective import HopelessPruner, RVMObjective


def tuned(X, y, n_trials=12, **options):
    objective = RVMObjective(X, y, **{"cv": 3} | options)
    study = optuna.create_study(sampler=SOASampler(seed=0), pruner=HopelessPruner())
    study.optimize(objective, n_trials)
    return objective.fit_best(study)


def wavy(n, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(0, 10, (n, 2)), columns=["a", "b"])
    return X, (3 * X["a"] + np.sin(X["b"]) + rng.normal(0, 0.2, n)).to_numpy().copy()


FRESH = wavy(2000, 9)


def error(model):
    return rmse(FRESH[1], model.predict(FRESH[0]))


@pytest.fixture(scope="module")
def clean():
    return tuned(*wavy(300, 0))


@pytest.mark.parametrize(("row", "value"), [(0, 2147483647), (150, 9.9e37), (299, -9999)])
def test_one_wild_cell(clean, row, value):
    X, y = wavy(300, 0)
    X.loc[row, "a"] = value
    assert error(tuned(X, y)) < 1.15 * error(clean)


def test_targets_typed_ten_times_too_large(clean):
    X, y = wavy(300, 0)
    typos = np.argsort(y)[[20, 45, 70]]  # small ones, which end up inside or near the usual range
    y[typos] *= 10
    model = tuned(X, y)
    assert sorted(model.excluded_rows_) == sorted(typos)
    assert error(model) < 1.15 * error(clean)


@pytest.mark.parametrize("tail", ["lognormal", "pareto"])
def test_a_skewed_target_keeps_its_tail(tail):
    rng = np.random.default_rng(0)
    X = rng.random((500, 2))
    y = np.exp(3 * X[:, 0] + rng.normal(size=500))
    y = y if tail == "lognormal" else 10 * X[:, 0] + rng.pareto(2, 500)
    model = tuned(X, y)
    assert len(model.excluded_rows_) == 0 and model.predict_interval(X)[0].min() >= 0
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.1)


def test_a_trend_carries_on_and_nothing_swings(clean):
    far = pd.DataFrame({"a": [15, 25, -10, 5, 5], "b": [5, 5, 5, 30, -1e9]})
    assert clean.predict(far) == pytest.approx([44, 74, -31, 15, 15], abs=5)


def test_a_multiplicative_price_stays_sane_far_from_the_rows():
    rng = np.random.default_rng(0)
    X = rng.lognormal(0, 0.4, (400, 4))
    price = 100 * X[:, 0] ** 0.8 * (1 + np.tanh(X[:, 1] * X[:, 2])) * rng.lognormal(0, 0.15, 400)
    odd = np.array([[1, 12, 12, 1], [1, 1, 1, 15], [1, 14, 0.05, 9]])  # their prices are about 190
    predicted = tuned(X, price).predict(odd)
    assert (predicted > price.min()).all() and (predicted < price.max()).all()


def test_spectra():
    rng = np.random.default_rng(0)
    peaks = np.exp(-(((np.arange(400) - rng.uniform(0, 400, (12, 1))) / 30) ** 2))
    amounts = rng.random((550, 12)) * np.geomspace(0.02, 1, 12)
    X = amounts @ peaks + rng.normal(size=(550, 1)) + rng.normal(0, 1e-3, (550, 400))
    y = amounts[:, 1] / 0.03 + rng.normal(0, 0.05, 550)  # a faint part, under a shifting baseline
    pls = GridSearchCV(PLSRegression(), {"n_components": range(1, 16)}).fit(X[:50], y[:50])
    ours = tuned(X[:50], y[:50], cv=5)
    assert rmse(y[50:], ours.predict(X[50:])) < 1.05 * rmse(y[50:], pls.predict(X[50:]))


@pytest.mark.parametrize(("n_levels", "n"), [(50, 400), (500, 1000)])
def test_every_level_of_a_category_counts(n_levels, n):
    rng = np.random.default_rng(0)
    x, level = rng.normal(size=4000), rng.integers(0, n_levels, 4000)
    y = 2 * x + rng.normal(0, 3, n_levels)[level] + rng.normal(0, 0.5, 4000)
    X = pd.DataFrame({"x": x, "shop": [f"s{i}" for i in level]})
    wide = pd.get_dummies(X).to_numpy(float)
    ridge = RidgeCV(np.logspace(-3, 2, 11)).fit(wide[:n], y[:n])
    ours = tuned(X[:n], y[:n])
    assert rmse(y[n:], ours.predict(X[n:])) < 1.02 * rmse(y[n:], ridge.predict(wide[n:]))


@pytest.mark.parametrize("why", ["adds to the target", "hides large values"])
def test_blanks_that_carry_information(why):
    X, y = wavy(2300, 0)
    blank = X["a"] > 7 if why == "hides large values" else X.index % 5 == 0
    X.loc[blank, "a" if why == "hides large values" else "b"] = np.nan
    y += 10 * np.asarray(blank)
    boosted = HistGradientBoostingRegressor().fit(X[:300], y[:300])
    ours = tuned(X[:300], y[:300])
    assert rmse(y[300:], ours.predict(X[300:])) < rmse(y[300:], boosted.predict(X[300:]))


def test_every_fold_has_all_the_positives_of_a_rare_class():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(140_000, 3))
    chance = 1 / (1 + np.exp(9 - 2 * X[:, 0] - X[:, 1]))
    y = rng.random(140_000) < chance
    objective = RVMObjective(X[:40_000], y[:40_000], cv=3)
    for train, test in objective.data.divisions:
        assert y[train].sum() + y[test].sum() == y[:40_000].sum() < 80
    study = optuna.create_study(sampler=SOASampler(seed=0))
    study.optimize(objective, 4)
    stated = objective.fit_best(study).predict_proba(X[40_000:])[:, 1]
    best_possible = log_loss(y[40_000:], chance[40_000:])
    assert stated.mean() == pytest.approx(y[:40_000].mean(), rel=0.25)
    assert log_loss(y[40_000:], stated) < 1.1 * best_possible
    # The folds hold a far larger share of positives than the table. The score must undo that.
    assert study.best_value == pytest.approx(best_possible, rel=0.35)


def test_a_large_table_shows_detail_that_its_sample_hides():
    rng = np.random.default_rng(0)
    X = rng.random((7000, 3))
    y = X @ [5, 3, 3] + np.sin(40 * X[:, 1]) * np.sin(40 * X[:, 2]) + rng.normal(0, 0.5, 7000)
    model = tuned(X[:6000], y[:6000], n_trials=5, cv=2)
    assert rmse(y[6000:], model.predict(X[6000:])) < 0.64  # without the ripple it is 0.71


def test_counts_whose_effects_add_are_not_multiplied_where_they_first_meet():
    errors = []
    for rng in map(np.random.default_rng, (4, 5, 6)):  # one table's error varies tenfold
        X = pd.DataFrame(rng.random((700, 4)), columns=["year", "warmth", "sun", "calm"])
        X["year"] = X["year"].round()
        rate, new = 50 + X @ [300, 400, 100, 100], (X["year"] == 1) & (X["warmth"] > 0.3)
        y = (rate + rng.normal(0, 40, 700)).round().clip(0)
        errors.append(rmse(rate[new], tuned(X[~new], y[~new], task="counts").predict(X[new])))
    assert np.mean(errors) < 28  # the rates there are about 700
