"""Class probabilities with missing inputs and beyond the training range, against known truth."""

import numpy as np
import optuna
import pandas as pd
import pytest
from scipy.special import expit, softmax

from rvm import RVC
from rvm.objective import RVMObjective
from rvm.tabular import make_table_model

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
over_seeds = pytest.mark.parametrize("seed", range(4))
ROW_COUNT = 600


def draw_inputs(rng, names="ab"):
    return pd.DataFrame({name: rng.normal(size=ROW_COUNT) for name in names})


def draw_labels(rng, probabilities):
    return (rng.random((len(probabilities), 1)) > probabilities.cumsum(axis=1)).sum(axis=1)


def fit_plain(X, y, **parameters):
    return make_table_model(RVC(gamma=0.15, **parameters)).fit(X, y)


def fit_tuned(X, y):
    objective = RVMObjective(X, y, cv=0.25, task="classification", n_threads=1)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, 3)
    return objective.fit_best(study)


def compute_binary(log_odds):
    return np.column_stack([expit(-log_odds), expit(log_odds)])


TRUTHS = {
    "threshold": lambda X: compute_binary(5 * (X["a"] - 0.7) + X["b"]),
    "band": lambda X: compute_binary(3 - 6 * X["a"] ** 2 + X["b"]),
    "additive": lambda X: compute_binary(2 * (X["a"] + X["b"] + X["c"]) - 2),
    "three classes": lambda X: softmax(
        np.column_stack([4 * X["a"] - 3, X["b"], -4 * X["a"] - 3 + X["c"]]), axis=1
    ),
}


@over_seeds
@pytest.mark.parametrize("name", TRUTHS)
def test_missing_inputs_give_the_marginal_probability(name, seed):
    rng, truth = np.random.default_rng(seed), TRUTHS[name]
    X = draw_inputs(rng, "abc")
    y = draw_labels(rng, truth(X))
    model = fit_plain(X, y)
    for missing in (["a"], ["a", "b"]):
        draws = [truth(X.assign(**row)) for row in X[missing][:200].to_dict("records")]
        masked = X.assign(**dict.fromkeys(missing, np.nan))
        probabilities = model.predict_proba(masked)
        assert np.abs(probabilities - np.mean(draws, axis=0)).mean() < 0.07
        assert (model.predict(masked) == probabilities.argmax(axis=1)).all()
        log_odds = model.decision_function(masked)
        chosen = log_odds > 0 if log_odds.ndim == 1 else log_odds.argmax(axis=1)
        assert (chosen == model.predict(masked)).all()
    shares = np.bincount(y) / len(y)
    assert model.predict_proba(X[:1] * np.nan)[0] == pytest.approx(shares, abs=0.005)


@over_seeds
def test_a_correlated_input_replaces_a_missing_one(seed):
    rng = np.random.default_rng(seed)
    X = draw_inputs(rng).assign(proxy=lambda X: X["a"] + 0.2 * rng.normal(size=ROW_COUNT))
    truth = TRUTHS["threshold"](X)
    y = draw_labels(rng, truth)
    model = fit_plain(X, y)
    assert np.abs(model.predict_proba(X.assign(a=np.nan)) - truth).mean() < 0.08
    without_both = model.predict_proba(X.assign(a=np.nan, proxy=np.nan))[:, 1]
    assert without_both.mean() == pytest.approx(y.mean(), abs=0.03)
    assert without_both.std() < 0.1


@over_seeds
def test_a_new_category_gives_the_average_over_categories(seed):
    rng = np.random.default_rng(seed)
    X = draw_inputs(rng, "b").assign(site=rng.choice(list("pqrst"), ROW_COUNT))
    y = draw_labels(rng, compute_binary(np.where(X["site"] == "p", 4, -4) + X["b"]))
    probabilities = fit_plain(X, y).predict_proba(X.assign(site="new"))[:, 1]
    assert probabilities.mean() == pytest.approx(y.mean(), abs=0.03)


@over_seeds
@pytest.mark.parametrize("fit", [fit_plain, fit_tuned])
def test_informative_missing_values_keep_their_meaning(fit, seed):
    rng = np.random.default_rng(seed)
    X, is_missing = draw_inputs(rng, "abc"), rng.random(ROW_COUNT) < 0.15
    y = draw_labels(rng, compute_binary(np.where(is_missing, 3, 3 * X["a"] + X["c"] - 3)))
    X.loc[is_missing, ["a", "c"]] = np.nan
    model, rows = fit(X, y), X[is_missing]
    matrix = model.encoding_.matrix([rows[name].to_numpy() for name in model.needed_columns])
    probability = model.predict_proba(rows)[:, 1].mean()
    assert probability > model.rvm_.predict_proba(matrix)[:, 1].mean() - 0.02
    if fit is fit_tuned:  # only a tuned model has missing indicators
        assert probability > 0.85


@over_seeds
@pytest.mark.parametrize("missing_count", [4, 60])
def test_values_missing_at_random_in_training_give_the_base_rate(missing_count, seed):
    rng = np.random.default_rng(seed)
    X = draw_inputs(rng)
    y = draw_labels(rng, TRUTHS["threshold"](X))
    X.loc[: missing_count - 1, "a"] = np.nan
    probabilities = fit_tuned(X, y).predict_proba(X.assign(a=np.nan))[:, 1]
    assert probabilities.mean() == pytest.approx(y.mean(), abs=0.1)


def test_balanced_class_weights_give_equal_probabilities_without_inputs():
    rng = np.random.default_rng(0)
    X = draw_inputs(rng)
    model = fit_plain(X, draw_labels(rng, TRUTHS["threshold"](X)), class_weight="balanced")
    assert model.predict_proba(X[:1] * np.nan)[0] == pytest.approx(0.5, abs=0.005)


@over_seeds
@pytest.mark.parametrize("fit", [fit_plain, fit_tuned])
@pytest.mark.parametrize("is_skewed", [False, True])
def test_a_monotonic_risk_holds_in_the_tails_and_beyond(is_skewed, fit, seed):
    rng, transform = np.random.default_rng(seed), np.exp if is_skewed else np.asarray
    X = draw_inputs(rng)
    model = fit(X.assign(a=transform(X["a"])), draw_labels(rng, TRUTHS["threshold"](X)))
    for sign in (-1, 1):
        rows = pd.DataFrame({"a": transform(sign * np.linspace(2, 8, 25)), "b": 0.0})
        assert model.predict_proba(rows)[:, int(sign > 0)].min() > 0.85


@over_seeds
@pytest.mark.parametrize("fit", [fit_plain, fit_tuned])
def test_a_class_in_a_band_near_the_edge_is_learned(fit, seed):
    rng = np.random.default_rng(seed)
    X = draw_inputs(rng)
    model = fit(X, X["a"].between(0.6, 1.7))
    rows = pd.DataFrame({"a": [-6, 0, 1.15, 2.3, 6], "b": 0.0})
    assert model.predict(rows).tolist() == [False, False, True, False, False]


def test_a_linear_kernel_is_not_winsorized():
    rng = np.random.default_rng(0)
    X = draw_inputs(rng)
    model = fit_plain(X, draw_labels(rng, compute_binary(0.5 * X["a"])), kernel="linear")
    assert model.features_[0].highest > X["a"].max()
