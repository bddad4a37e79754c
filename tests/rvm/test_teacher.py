"""The teacher's algebra, against dense formulas, finite differences and quadrature."""

import dataclasses

import numpy as np
import pytest
from scipy.stats import boxcox, multivariate_normal
from sklearn.gaussian_process.kernels import RBF, Matern
from sklearn.linear_model import RidgeCV

from rvm.tabular import Encoding, Prior, Warp
from rvm.tabular.preprocessing import fit_features
from rvm.tabular.ridge import Ridge
from rvm.tabular.teacher.posterior import Teacher
from rvm.tabular.teacher.process import LEVEL_VARIANCE, Parameters, Process
from rvm.tabular.teacher.refining import refined_terms


def process(n_outputs, warps):
    rng = np.random.default_rng(0)
    made = Process(
        plain=rng.normal(size=(30, 4)),
        tail_shift=rng.normal(size=(30, 4)) / 3,
        group=np.array([0, 1, 1, 2]),
        steps=rng.normal(size=(30, 5)),
        block=np.array([0, 0, 0, 1, 1]),
        targets=rng.lognormal(size=(30, n_outputs)),
        weights=rng.uniform(0.5, 2, 30),
        clusters=rng.integers(0, 12, 30),
        warps=warps,
    )
    arrays = rng.normal(size=3) / 2, rng.random(3), rng.normal(size=2)
    return made, Parameters(*arrays, -0.4, 0.3, -1.0, -0.7, -1.5, -1.2, 0.4 if warps else 1.0)


@pytest.mark.parametrize(("n_outputs", "warps"), [(1, True), (1, False), (3, False)])
def test_the_gradient_matches_finite_differences(n_outputs, warps):
    made, at = process(n_outputs, warps)
    steps = 1e-6 * np.eye(len(at.flat()))
    differences = [
        (made.cost(at.like(at.flat() + step))[0] - made.cost(at.like(at.flat() - step))[0]) / 2e-6
        for step in steps
    ]
    assert made.cost(at)[1].flat() == pytest.approx(differences, abs=1e-6)


def test_the_cost_follows_the_dense_log_density_of_the_unwarped_target():
    made, first = process(1, True)
    y = made.targets[:, 0]

    def log_density(p):
        u = made.plain + p.compressions[made.group] * made.tail_shift
        z, steps = u * np.exp(p.log_scales[made.group]), made.steps
        K = np.exp(p.smooth) * RBF()(z) + np.exp(p.rough) * Matern(nu=1.5)(z) + LEVEL_VARIANCE
        K += np.exp(p.linear) / 4 * u @ u.T + np.diag(np.exp(p.noise) / made.weights)
        K += steps * np.exp(p.steps + p.step_offsets)[made.block] / 2 @ steps.T
        K += np.exp(p.shared) * np.equal.outer(made.clusters, made.clusters)
        w = boxcox(y, p.power)
        slopes = y ** (p.power - 1) / w.std()
        return multivariate_normal(cov=K).logpdf((w - w.mean()) / w.std()) + np.log(slopes).sum()

    second = first._replace(smooth=0.5, rough=-1.0, linear=0.2, steps=0.1, noise=-0.6, power=0.8)
    second = second._replace(shared=-0.3)
    gain = 30 * (made.cost(first)[0] - made.cost(second)[0])
    assert gain == pytest.approx(log_density(second) - log_density(first))


@pytest.fixture
def taught():
    rng = np.random.default_rng(1)
    a, level = rng.normal(size=60), rng.integers(0, 4, 60)
    blanks = np.where(rng.random(60) < 0.2, np.nan, rng.normal(size=60))
    columns = [a, blanks, np.array(list("wxyz"), dtype=object)[level]]
    y = (np.sin(2 * a) + level + 2 * np.isnan(blanks) + rng.normal(0, 0.2, 60))[:, None]
    ones = np.ones(3)
    prior = Prior(
        weights=np.array([1.0, 0.5, 0.7]),
        blank_weights=ones,
        tail_compressions=0 * ones,
        step_variances=0.2 * ones,
        blank_variances=0.3 * ones,
        relevance=ones,
        sharpness=ones,
        gamma=0.4,
        smooth=0.3,
        rough=0.5,
        slope_variance=0.1,
        noise=0.05,
        power=1.0,
        teaches=True,
    )
    return prior, prior.applied_to(fit_features(columns)), columns, y


def test_the_terms_and_the_kernel_add_up_to_the_fit_that_the_errors_imply(taught):
    """A fit is y - noise K^-1 y, and a left-out error is (K^-1 y)_i / K^-1_ii."""
    prior, features, columns, y = taught
    teacher = Teacher(prior, features, columns, y, np.ones(60), np.arange(60))
    fitted = teacher.predict(teacher.encoding.matrix(columns))
    assert {type(term).__name__ for term in teacher.encoding.terms} == {"Trend", "Curve", "Levels"}
    assert fitted == pytest.approx((y - prior.noise * teacher._dual)[:, 0], abs=1e-6)

    for row in (0, 7, 31):  # a weight of almost 0 leaves a row out, with the same steps
        weights = np.where(np.arange(60) == row, 1e-9, 1)
        without = Teacher(prior, features, columns, y, weights, np.arange(60))
        predicted = without.predict(without.encoding.matrix(columns))[row]
        assert y[row, 0] - predicted == pytest.approx(teacher.errors[row, 0], abs=1e-3)


@pytest.mark.parametrize("cluster_share", [0.1, 0.6])
def test_the_errors_are_those_of_a_teacher_without_the_cluster(taught, cluster_share):
    prior, features, columns, y = taught
    prior, clusters = dataclasses.replace(prior, cluster_share=cluster_share), np.arange(60) % 9
    errors = Teacher(prior, features, columns, y, np.ones(60), clusters).errors
    for is_left_out in (clusters == 0, clusters == 7):
        without = Teacher(prior, features, columns, y, np.where(is_left_out, 1e-9, 1), clusters)
        predicted = without.predict(without.encoding.matrix(columns))
        assert (y[:, 0] - predicted)[is_left_out] == pytest.approx(errors[is_left_out, 0], abs=2e-3)


def test_a_singular_matrix_ends_the_descent_at_the_best_parameters_so_far(monkeypatch):
    made, start = process(1, True)
    compute_cost, costs = Process.cost, []

    def fail_on_the_fifth_call(self, parameters):
        if len(costs) == 4:
            raise np.linalg.LinAlgError
        costs.append(compute_cost(self, parameters)[0])
        return compute_cost(self, parameters)

    monkeypatch.setattr(Process, "cost", fail_on_the_fifth_call)
    cost, parameters = made.descend(start, 25)
    assert cost == min(costs) == compute_cost(made, parameters)[0] < costs[0]


def test_the_teacher_survives_a_singular_kernel_matrix(taught):
    prior, features, columns, y = taught
    singular = dataclasses.replace(prior, noise=-1e-6)  # as if rounding had made it indefinite
    twice = [np.tile(column, 2) for column in columns]
    teacher = Teacher(singular, features, twice, np.tile(y, (2, 1)), np.ones(120), np.arange(120))
    assert teacher.predict(teacher.encoding.matrix(columns)) == pytest.approx(y[:, 0], abs=0.3)


@pytest.mark.parametrize("n_columns", [5, 24, 60])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_ridge_is_scikit_learns(n_columns, is_weighted):
    rng, penalties = np.random.default_rng(0), np.logspace(-4, 4, 17)
    X = rng.normal(size=(25, n_columns)).cumsum(axis=1)
    X[:, 3], X[20] = X[:, 2], X[21]
    y, weights = X[:, 0] - X[:, 4] + rng.normal(size=25), rng.random(25) ** is_weighted
    ours, peer = (kind(penalties).fit(X, y, weights) for kind in (Ridge, RidgeCV))
    assert (ours.penalty_, ours.error_) == pytest.approx((peer.alpha_, -peer.best_score_))
    assert ours.predict(X + 1) == pytest.approx(peer.predict(X + 1))


@pytest.mark.parametrize("power", [0.01, 0.5])
def test_a_warp_gives_back_the_mean_and_the_deviation(power):
    y = np.array([2.0, 9.0, 30.0, 5000.0])
    warp = dataclasses.replace(Warp.of(y, power), spread=0.3)
    assert warp.invert(warp.apply(y)) == pytest.approx(y)
    draws = warp.invert(np.random.default_rng(0).normal(0.2, 0.3, 400_000))
    assert warp.expected(np.array([0.2])) == pytest.approx(draws.mean(), rel=0.002)
    assert warp.deviation(np.array([0.2]), np.array([0.3])) == pytest.approx(draws.std(), rel=0.02)
    beyond = warp.invert(warp.highest + np.arange(3.0))
    assert beyond[0] == pytest.approx(5000) and np.diff(beyond, 2) == pytest.approx(0, abs=1e-6)


def test_many_rows_give_fine_curves_and_shrunk_levels():
    rng = np.random.default_rng(0)
    x, level, effects = rng.random(6000), rng.integers(0, 300, 6000), rng.normal(size=300)
    columns = [x, np.array([f"s{i}" for i in level], dtype=object)]
    truth = np.sin(90 * x) + effects[level]
    noisy = truth + rng.normal(0, 0.5, 6000)
    encoding = refined_terms(Encoding(fit_features(columns)), columns, noisy, np.ones(6000))
    fitted = encoding.matrix(columns)[:, -2:].sum(axis=1)
    assert np.std(fitted - truth) < 0.16  # 300 levels of 20 rows alone leave 0.11
