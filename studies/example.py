"""A made-up table, so that the product can be tried with no download."""

import numpy as np
import pandas as pd


def reactor_table(n_rows: int = 600, seed: int = 0) -> pd.DataFrame:
    """Batches of a reaction A -> B -> C, whose yield of B peaks at some temperature and time."""
    rng = np.random.default_rng(seed)
    temperature, minutes = rng.uniform(60, 140, n_rows), rng.uniform(10, 120, n_rows)
    stirring, catalyst = rng.uniform(100, 600, n_rows), rng.choice(["Ni", "Pd", "Pt"], n_rows)
    activity = pd.Series(catalyst).map({"Ni": 0.6, "Pd": 1.0, "Pt": 1.5}).to_numpy()
    forming = 0.03 * activity * np.exp((temperature - 100) / 30) * stirring / (stirring + 150)
    spoiling = 0.004 * np.exp((temperature - 100) / 22)
    share = (
        forming * (np.exp(-forming * minutes) - np.exp(-spoiling * minutes)) / (spoiling - forming)
    )
    columns = {
        "temperature": temperature,
        "minutes": minutes,
        "stirring": stirring,
        "catalyst": catalyst,
        "room_humidity": rng.uniform(30, 70, n_rows),  # has no effect
        "yield": 100 * share + rng.normal(0, 1.5, n_rows),
    }
    return pd.DataFrame(columns).round(2)
