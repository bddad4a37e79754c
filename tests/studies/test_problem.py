from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rvm.tabular import Unusable
from studies.options import TuneOptions
from studies.problem import Role, load_problem
from swarm_checks import InputError

DAYS = pd.date_range("2024-01-01", periods=150)


@pytest.fixture
def problem(tmp_path):
    def make(frame, target="yield", **settings):
        frame.to_csv(tmp_path / "t.csv", index=False)
        options = TuneOptions(data=tmp_path / "t.csv", target=target, out=Path(), **settings)
        return load_problem(options, options, options, seed=0)

    return make


def test_the_default_split_is_stratified_and_keeps_repeats_together(problem, table):
    twice = pd.concat([table, table]).assign(
        id=range(1, 301), remark=[f"n {i}x" for i in range(300)]
    )
    made = problem(twice)
    assert len(made.test) == 60
    assert not set(made.train % 150) & set(made.test % 150)
    assert np.median(made.y[made.test]) == pytest.approx(np.median(made.y), abs=0.1 * made.y.std())
    assert made.left_out == {"yield": Role.TARGET, "id": Unusable.ROW_NUMBER}


@pytest.mark.parametrize("step", [1, -1])
def test_a_table_in_date_order_is_split_in_time(problem, table, step):
    dated = table.assign(day=DAYS.strftime("%d/%m/%Y"))[::step]
    assert sorted(problem(dated).test) == sorted(range(150)[::step][120:])
    assert problem(dated, shuffle=True).split.kind == "random"


def test_a_year_is_no_date_unless_named(problem, table):
    yearly = table.assign(year=range(1870, 2020))
    assert problem(yearly).split.kind == "random" and "year" in problem(yearly).X
    assert problem(yearly, time=["Year"]).test.tolist() == list(range(120, 150))


def test_doubtful_dates_are_refused_as_a_time(problem, table):
    dates = [f"{a:02}/{b:02}/2024" for a, b in np.random.default_rng(0).integers(1, 13, (150, 2))]
    with pytest.raises(InputError, match="day or the month first"):
        problem(table.assign(day=dates), time=["day"])


def test_groups_and_the_life_that_remains(problem, table):
    engines = table.assign(engine=np.arange(150) // 15, cycle=np.arange(150) % 15 + 1)
    made = problem(engines, "cycle", group="engine", remaining=True)
    assert not set(made.train // 15) & set(made.test // 15)
    assert made.y[:16].tolist() == [*range(14, -1, -1), 14]
    assert "cycle" in made.X and "engine" not in made.X


def test_a_forecast_trains_on_no_value_from_the_test_period(problem, table):
    made = problem(table.assign(day=DAYS)[::-1], ahead=3)
    assert made.y[::-1].tolist() == table["yield"][3:].tolist()
    assert made.X["yield"][::-1].tolist() == table["yield"][:-3].tolist()
    assert made.split.times[made.train].max() + 3 < made.split.times[made.test].min()


def test_choosing_columns(problem, table):
    named = table.rename(columns={"minutes": "Time, held (min)", "yield": " Yield (%) "})
    assert list(problem(named, features=["time, held (MIN)", "1,catalyst"]).X) == [
        "temperature",
        "Time, held (min)",
        "catalyst",
    ]
    assert "stirring" not in problem(named, "last", drop=["Stirring"]).X


def test_a_stray_word_is_reported_with_its_row(problem, table):
    dirty = table.astype({"minutes": object})
    dirty.loc[40, "minutes"] = "about 9"
    with pytest.raises(InputError, match="'minutes' holds numbers, but row 42 has 'about 9'"):
        problem(dirty)
    assert problem(dirty, missing=["about 9"]).X["minutes"].count() == 149
    assert "minutes" not in problem(dirty, drop=["minutes"]).X
    with pytest.raises(InputError, match="units in its cells"):
        problem(table.assign(minutes=table["minutes"].astype(str) + " min"))


def test_a_doubtful_code_matters_only_in_a_column_that_is_used(problem, table):
    odd = table.assign(stirring=table["stirring"].mask(table.index % 20 == 0, 54321))
    assert "--missing 54321" in " ".join(problem(odd).notes)
    assert "54321" not in " ".join(problem(odd, drop=["stirring"]).notes)


def test_rows_without_a_target_are_counted(problem, table):
    made = problem(table.assign(**{"yield": table["yield"].mask(table.index < 4)}))
    assert (len(made.y), made.notes[1:]) == (146, ["Dropped 4 rows with no target."])
