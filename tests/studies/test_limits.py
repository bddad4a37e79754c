"""Limits on the target, as a run infers and states them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from studies import tune


@pytest.mark.parametrize("seed", range(3))
def test_a_temperature_trained_in_summer_is_forecast_below_zero(seed):
    days = pd.date_range("2023-04-15", periods=300)
    weather = lfilter([1], [1, -0.7], np.random.default_rng(seed).normal(size=300))
    season = 9 - 15 * np.cos(2 * np.pi * (days.day_of_year - 20) / 365)
    table = pd.DataFrame({"day": days, "temperature": (season + weather).round(1)})
    assert table["temperature"][:180].min() > 0
    model = tune(table[:180], "temperature", ahead=1, trials=3, folds=3).model
    assert model.target_range_ == (-np.inf, np.inf)
    assert model.predict(table)[-30:].mean() < 0


def test_a_run_states_its_limit_unless_target_range_is_none(shell):
    rng = np.random.default_rng(0)
    wind = rng.uniform(5, 15, 200)
    table = pd.DataFrame(
        {"wind": wind, "power": (300 * wind + rng.normal(0, 90, 200)).clip(0, 3600)}
    )
    table.to_csv("wind.csv", index=False)
    statement = "upper limit is 3600: "
    assert statement in shell("tune wind.csv --target power --out run --trials 2 --refit").stderr
    assert statement in Path("run/report.html").read_text("utf-8")
    result = tune("wind.csv", "power", out="run", trials=2)
    assert sum(statement in note for note in shell.json("run/run.json")["notes"]) == 1
    assert "--target-range" not in result.record.command
    result = tune("wind.csv", "power", out="run", trials=2, target_range=None)
    assert result.model.target_range_ == (-np.inf, np.inf)
    assert "--target-range none" in result.record.command
    assert not any("limit is" in note for note in result.record.notes)
