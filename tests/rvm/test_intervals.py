"""Intervals that follow the inputs, stay in the target's range, and allow for unknown inputs."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rvm import RVC, RVR, PoissonRVR
from rvm.solver import count_at, score_of
from rvm.tabular import make_table_model
from studies import TunedRVR
from swarm_checks import InputError

rng = np.random.default_rng(0)


def held(model, X, y, coverage):
    lower, upper = model.predict_interval(X, coverage)
    return (lower <= y) & (y <= upper)


@pytest.mark.parametrize("model", [RVR(), TunedRVR(6)], ids=["plain", "tuned"])
def test_the_width_follows_an_input_that_only_sets_the_noise(model):
    X = np.random.default_rng(1).uniform(-2, 2, (6000, 2))
    noise = 0.2 * np.exp(0.8 * X[:, 1])
    y = np.sin(X[:, 0]) + X[:, 1] + noise * np.random.default_rng(2).normal(size=6000)
    model.fit(X[:800], y[:800])
    inside, std = held(model, X[800:], y[800:], 0.9), model.predict(X[800:], True)[1]
    for third in np.array_split(np.argsort(noise[800:]), 3):
        assert inside[third].mean() == pytest.approx(0.9, abs=0.05)
        errors = (y[800:] - model.predict(X[800:]))[third]
        assert np.sqrt(np.mean((errors / std[third]) ** 2)) == pytest.approx(1, abs=0.25)


def test_even_noise_gets_an_even_width():
    X = np.random.default_rng(3).uniform(-2, 2, (600, 3))
    y = np.sin(X[:, 0]) + np.random.default_rng(4).normal(0, 0.2, 600)
    low, high = np.quantile(RVR().fit(X, y).predict(X, True)[1], [0.05, 0.95])
    assert high < 1.4 * low


def test_skewed_errors_give_lopsided_intervals():
    X = rng.uniform(-2, 2, (2000, 1))
    model = RVR().fit(X, X[:, 0] + rng.exponential(size=2000))
    lower, upper = model.predict_interval([[0.0]], 0.9)
    assert [*lower, *upper] == pytest.approx(stats.expon.ppf([0.05, 0.95]), abs=0.25)


@pytest.mark.parametrize("model", [RVR(), PoissonRVR(), make_table_model(RVR())])
def test_several_coverages_at_once_are_those_of_one_at_a_time(model):
    X = rng.uniform(-2, 2, (200, 2))
    model.fit(X, rng.poisson(np.exp(3 + X[:, 0])))
    coverages = [0.1, 0.5, 0.9, 0.999]
    lower, upper = model.predict_interval(X, coverages)
    for place, coverage in enumerate(coverages):
        assert np.array_equal(model.predict_interval(X, coverage), [lower.T[place], upper.T[place]])
    assert (np.diff(lower) <= 0).all() and (np.diff(upper) >= 0).all()
    for wrong in (95, [0.5, 1], [], "most", [[0.5]]):
        with pytest.raises(InputError, match="coverage must"):
            model.predict_interval(X, wrong)


@pytest.mark.parametrize("wrap", [lambda model: model, make_table_model])
def test_the_user_may_set_or_remove_the_limits(wrap):
    X = rng.uniform(0, 1, (300, 1))
    y, far = (X[:, 0] + rng.normal(0, 0.1, 300)).clip(0, 1), np.linspace(-0.5, 1.5, 50)[:, None]

    def span(given):
        model = wrap(RVR("linear", target_range=given)).fit(X, y)
        values = np.array([model.predict(far), *model.predict_interval(far)])
        return values.min(), values.max()

    assert span("auto") == (0, 1) and span((-0.1, 1.2)) == (-0.1, 1.2)
    assert span(None)[0] < -0.4 and span((0, None))[1] > 1.4
    with pytest.raises(InputError, match="of its values lie outside"):
        span((5, 9))
    for wrong in ("positive", (1, 0), (0, np.nan), 3):
        with pytest.raises(InputError, match="target_range must"):
            span(wrong)


def test_a_series_that_is_still_rising_is_not_taken_for_a_share():
    time = np.arange(200.0)
    y = 0.1 + time / 240 + rng.normal(0, 0.005, 200)
    model = TunedRVR(4).fit(time[:, None], y, times=time)
    assert model.predict([[260.0]])[0] == pytest.approx(0.1 + 260 / 240, abs=0.05)


@pytest.mark.parametrize(("mean", "size"), [(3, 1e9), (40, 1e9), (40, 5), (5000, 30)])
def test_the_closed_form_is_near_the_negative_binomial(mean, size):
    exact = stats.nbinom(size, size / (size + mean))
    shares = np.array([0.025, 0.2, 0.8, 0.975])
    found = count_at(stats.norm.ppf(shares), np.full(4, mean), np.full(4, exact.std()))
    assert found == pytest.approx(exact.ppf(shares), abs=1, rel=0.005)
    counts = exact.rvs(5000, random_state=0)
    scores = score_of(counts, np.full(5000, mean), np.full(5000, exact.std()))
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.05)


def test_counts_with_a_few_wild_days_are_not_covered_too_widely():
    X = rng.uniform(-2, 2, (4000, 1))
    y = rng.poisson(2000 * np.exp(0.4 * X[:, 0] + 0.05 * rng.standard_t(2.5, 4000).clip(-20, 5)))
    model = PoissonRVR().fit(X[:800], y[:800])
    for coverage in (0.6, 0.95):
        assert held(model, X[800:], y[800:], coverage).mean() == pytest.approx(coverage, abs=0.04)


def inputs(n):
    a, b, c = rng.uniform(0, 10, (3, n))
    X = pd.DataFrame({"a": a, "b": b, "rare": 1.0 * (c < 1.5), "shop": rng.choice([*"xyz"], n)})
    return X, 3 * a + np.sin(b) + 9 * X["rare"] + 2 * (X["shop"] == "x") + rng.normal(0, 0.2, n)


@pytest.fixture(scope="module")
def tuned():
    return TunedRVR(6).fit(*inputs(300))


@pytest.mark.parametrize("blank", [["a"], ["b"], ["rare"], ["a", "b", "rare"]])
def test_a_blank_widens_the_interval_by_what_it_would_have_told(tuned, blank):
    X, y = inputs(2000)
    X = X.assign(**dict.fromkeys(blank, np.nan))
    assert held(tuned, X, y, 0.95).mean() > 0.92
    told = {"a": 3 * 10 / 12**0.5, "b": 0.7, "rare": 9 / 1.96}
    assert tuned.predict(X, True)[1].mean() < 1.3 * np.linalg.norm([told[name] for name in blank])


def test_a_blank_with_a_twin_tells_little():
    X, y = inputs(1300)
    X["twin"] = X["a"] ** 2 + rng.normal(0, 0.3, 1300)
    model = make_table_model(RVR()).fit(X[:300], y[:300])
    blank = X[300:].assign(a=np.nan)
    assert np.std(model.predict(blank) - y[300:]) < 0.2 * y.std()
    assert held(model, blank, y[300:], 0.95).mean() > 0.9
    assert held(model, blank.assign(twin=np.nan), y[300:], 0.95).mean() > 0.9


@pytest.mark.parametrize("n_blanks", [4, 60])
def test_blanks_that_training_had_too_are_covered(n_blanks):
    X, y = inputs(1400)
    X.loc[: n_blanks - 1, "a"] = np.nan
    model = TunedRVR(6).fit(X[:400], y[:400])
    assert held(model, X[400:].assign(a=np.nan), y[400:], 0.95).mean() > 0.9
    assert held(model, X[400:], y[400:], 0.95).mean() > 0.9


def test_notes_name_the_columns_and_ordinary_rows_have_none(tuned):
    X, y = inputs(2000)
    assert np.mean(tuned.notes(X) != "") < 0.01
    odd = X[:4].assign(a=[np.nan, 14, 5, np.nan], b=[np.nan, 5, 5, -9], shop=["x", "x", None, "w"])
    expected = [
        "blank: a, b",
        "outside the training data: a",
        "blank: shop",
        "blank: a; new category: shop; outside the training data: b",
    ]
    assert tuned.notes(odd).tolist() == expected
    assert make_table_model(RVC()).fit(X[:200], y[:200] > 15).notes(odd).tolist() == expected
