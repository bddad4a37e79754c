"""Suffixes such as K and M are magnitudes only in a column that shows it."""

import numpy as np
import pandas as pd
import pytest

from studies import tune
from studies.options import ReadOptions
from studies.table import read_table


def format_volume(volume):
    exponent = min(int(np.log10(volume)) // 3, 3)
    return f"{volume / 1000**exponent:.2f}{['', 'K', 'M', 'B'][exponent]}"


def read_cells(cells, name="v", **options):
    return read_table(ReadOptions(data=pd.DataFrame({name: cells}), **options))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("exponents", [(1, 3.5), (2, 5), (5.5, 6.8), (4, 10)])
@pytest.mark.parametrize("decimal", ".,")
def test_magnitudes_are_numbers(tmp_path, seed, exponents, decimal):
    volumes = 10 ** np.random.default_rng(seed).uniform(*exponents, 40)
    cells = [format_volume(volume).replace(".", decimal) for volume in volumes] + ["-"]
    pd.DataFrame({"v": cells, "x": 1}).to_csv(tmp_path / "t.csv", sep=";", index=False)
    table = read_table(ReadOptions(data=tmp_path / "t.csv"))
    assert table.frame["v"].tolist() == pytest.approx([*volumes, np.nan], rel=0.005, nan_ok=True)
    assert "as thousands, millions" in table.notes[0]


def test_magnitudes_combine_with_signs_and_currencies():
    table = read_cells(["$2.01M", "-850k", "(1.5M)", "1.2 B", "0"])
    assert table.frame["v"].tolist() == [2_010_000, -850_000, -1_500_000, 1.2e9, 0]
    assert table.as_written("v")[1] == "-850k"


@pytest.mark.parametrize(
    "cells",
    [
        ["300K", "310K", "273.15K"],
        ["300K", "310K", "320K", "305"],
        ["5m", "900m", "1.2k"],
        ["0.1M", "0.5M", "2M", "0"],
        ["4K", "3M", "2B"],
        ["1K", "2K", "1A", "2A", "1M", "900K", "2C", "3C"],
    ],
    ids=str,
)
def test_units_and_labels_are_not_magnitudes(cells):
    table = read_cells(cells)
    assert table.reading.magnitude_columns == ()
    assert table.frame["v"].tolist()[:3] == cells[:3]


@pytest.mark.parametrize("name", ["Vol.", "trade_volume", "交易量"])
def test_a_volume_needs_no_second_suffix(name):
    assert read_cells(["1.5M", "2.38M"], name).frame[name].tolist() == [1_500_000, 2_380_000]


def test_a_model_reads_magnitudes_only_in_the_columns_that_had_them():
    rng = np.random.default_rng(0)
    volumes, kelvins = rng.uniform(3e5, 6e6, 80), rng.uniform(270, 330, 80)
    table = pd.DataFrame({"v": map(format_volume, volumes), "t": kelvins})
    model = tune(table.assign(y=volumes / 1e6 + kelvins / 10), "y", trials=3).model
    expected = model.predict(pd.DataFrame({"v": [2.5e6], "t": [300]}))
    assert model.predict(pd.DataFrame({"v": ["2.5M"], "t": [300]})) == expected
    with pytest.raises(ValueError, match="'300K'"):
        model.predict(pd.DataFrame({"v": ["2.5M"], "t": ["300K"]}))


def test_predict_reads_magnitudes_with_the_saved_model(shell):
    volumes = np.random.default_rng(0).uniform(3e5, 6e6, 80)
    table = pd.DataFrame({"v": map(format_volume, volumes), "y": volumes / 1e6})
    table.to_csv("t.csv", index=False)
    shell("tune t.csv --target y --out run --trials 3")
    pd.DataFrame({"v": ["2.5M", "4M"]}).to_csv("new.csv", index=False)
    shell("predict run new.csv --output p.csv")
    assert pd.read_csv("p.csv")["prediction"].tolist() == pytest.approx([2.5, 4], rel=0.02)
