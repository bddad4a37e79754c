"""The life that is left, as a target."""

import numpy as np
import pandas as pd

from rvm.tabular import as_numbers


def life_left(age: pd.Series, series: np.ndarray, cap: float | None) -> pd.Series:
    """How far each row's age is from the greatest age in its series, up to the cap."""
    age = pd.Series(as_numbers(age), age.index, name=age.name)
    return (
        (age.groupby(series).transform("max") - age).clip(upper=cap).rename(f"{age.name} remaining")
    )
