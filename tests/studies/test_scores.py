"""The test scores cover every test row, and secondary scores appear where they apply."""

import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from studies import tune

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
COMPARE_OPTIONS = "--samplers soa --seeds 2 --workers 1"


def make_linear_table(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(1, 10, (2, 150))
    return pd.DataFrame({"a": a, "b": b, "y": 3 * a + b + rng.normal(0, 0.2, 150)})


def make_mix_table(seed, mix_count=50):
    """Each mix has an offset with a deviation of 1, which only its own rows reveal."""
    rng = np.random.default_rng(seed)
    mixes = pd.DataFrame(rng.uniform(size=(mix_count, 4)), columns=[*"abcd"])
    mixes["y"] = 3 * mixes["a"] + rng.normal(size=mix_count)
    table = mixes.merge(pd.DataFrame({"<age>": [1, 3, 7, 14, 28]}), how="cross")
    table["y"] += 2 * np.log(table["<age>"]) + rng.normal(0, 0.1, len(table))
    return table.sample(frac=1, random_state=seed, ignore_index=True)


def make_panel(seed, slope):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=40).repeat(8)})
    table["factor"], table["market"] = rng.normal(size=320), rng.normal(size=40).repeat(8)
    return table.assign(y=slope * table["factor"] + 5 * table["market"] + rng.normal(size=320))


def reject_constant(name):
    raise AssertionError(f"{name} is not valid JSON")


@pytest.mark.parametrize("seed", range(3))
def test_suspect_rows_count_in_the_scores_and_have_a_second_score(seed):
    table = make_linear_table(seed)
    table.loc[140, "y"] = 65535
    result = tune(table, "y", trials=3, folds=3, in_order=True, refit=False)
    errors = (result.model.predict(table) - table["y"])[120:]
    assert result.n_test == len(result.predictions.row) == 30
    assert result.test.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert min(other.test.rmse for other in [*result.baselines.values(), result.untuned]) > 10_000
    assert result.without_suspects.n_test == 29
    assert result.without_suspects.test.rmse == pytest.approx(
        np.sqrt(np.mean(errors.drop(140) ** 2))
    )
    assert not any("Do not rely" in reason for reason in result.distrust)


def test_an_ordinary_table_has_no_secondary_scores():
    result = tune(make_linear_table(0), "y", trials=3)
    assert result.without_suspects is result.new_combinations is result.rank_correlation is None


@pytest.mark.parametrize(
    ("command", "column", "value"),
    [
        ("tune", "y", 1e300),
        ("tune", "y", -1.79e308),
        ("tune", "a", 1e300),
        ("tune --task counts", "y", 1.79e308),
        ("tune --task counts", "a", 1e300),
        (f"compare {COMPARE_OPTIONS}", "y", 1.79e308),
        (f"compare {COMPARE_OPTIONS}", "a", -1e300),
    ],
)
def test_an_extreme_test_value_leaves_valid_json(shell, command, column, value):
    table = make_linear_table(0).round()
    table.loc[140, column] = value
    table.to_csv("t.csv", index=False)
    output = shell(f"{command} t.csv --target y --out run --trials 3 --folds 3 --in-order").stdout
    result = shell.json("run/result.json")
    assert (result["n_test"], result["n_refit"]) == (30, 150)
    assert result["without_suspects"]["test"]["rmse"] < 3
    if column == "y":
        assert result["test"]["rmse"] == pytest.approx(abs(value) / np.sqrt(30))
    shell("report run")
    page = (shell.folder / "run/report.html").read_text()
    assert "Without suspect rows" in output and "Without 1 suspect row," in page
    for figure in re.findall(r'<script type="application/json">(.*?)</script>', page):
        json.loads(figure, parse_constant=reject_constant)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("slope", "option"), [(0, "time"), (2, "time"), (2, "group")])
def test_a_panel_has_the_rank_correlation_within_dates(seed, slope, option):
    table = make_panel(seed, slope)
    result = tune(table, "y", trials=3, folds=3, refit=False, **{option: "date"})
    rows = table.loc[result.predictions.row].assign(predicted=result.predictions.predicted)
    expected = [
        spearmanr(day["y"], day["predicted"]).statistic if day["predicted"].nunique() > 1 else 0
        for _, day in rows.groupby("date")
    ]
    ranks = result.rank_correlation
    assert ranks.n_dates == 8 and ranks.mean == pytest.approx(np.mean(expected))
    assert ranks.mean > 0.6 if slope else abs(ranks.mean) < 0.4


def test_a_panel_of_two_classes_is_ranked_by_probability(shell):
    table = make_panel(0, 10)
    table.assign(y=np.where(table["y"] > 0, "up", "down")).to_csv("t.csv", index=False)
    line = f"compare t.csv --target y --time date --out run --trials 3 {COMPARE_OPTIONS}"
    assert "rank correlation" in shell(line).stdout
    assert shell.json("run/result.json")["rank_correlation"]["mean"] > 0.6
    assert "rank correlation" in (shell.folder / "run/report.html").read_text()


@pytest.mark.parametrize("seed", range(3))
def test_the_score_on_new_combinations_matches_the_error_on_new_mixes(seed):
    result = tune(make_mix_table(seed), "y", trials=4, folds=3)
    new_mixes = make_mix_table(100 + seed, 400)
    expected = np.sqrt(np.mean((result.model.predict(new_mixes) - new_mixes["y"]) ** 2))
    scores = result.new_combinations
    assert (scores.varying_column, scores.n_test) == ("<age>", result.n_test)
    assert scores.n_repeated > 0.9 * result.n_test
    assert scores.test.rmse == pytest.approx(expected, rel=0.35)


def test_new_combinations_of_classes_are_shown_as_text(shell):
    table = make_mix_table(0)
    table.assign(y=np.where(table["y"] > 5, "hard", "soft")).to_csv("t.csv", index=False)
    assert "As new combinations" in shell("tune t.csv --target y --out run --trials 3").stdout
    shell("report run")
    page = (shell.folder / "run/report.html").read_text()
    assert "every column but &#39;&lt;age&gt;&#39;" in page and "<age>" not in page


@pytest.mark.parametrize("kind", ["two inputs", "grid", "categories"])
def test_repeats_that_chance_explains_get_no_score(kind):
    rng = np.random.default_rng(0)
    X = {
        "two inputs": make_mix_table(0)[["a", "<age>"]].to_numpy(),
        "grid": rng.permutation(list(itertools.product(range(6), repeat=3))),
        "categories": np.c_[rng.integers(3, size=(200, 3)), rng.normal(size=200)],
    }[kind]
    table = pd.DataFrame(X).assign(y=X.sum(axis=1) + rng.normal(size=len(X)))
    assert tune(table, "y", trials=2, folds=2).new_combinations is None
