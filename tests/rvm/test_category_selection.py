"""Preselection of categorical columns, on simulated additive effects."""

import numpy as np
import pytest

from rvm.tabular.category_selection import select_categories
from rvm.tabular.preprocessing import fit_features
from rvm.tabular.rows import Rows
from rvm.tabular.splits import GroupSplit


def select_simulated(seed, column_count, level_count, effect_count, row_count=1600):
    """Return the indices of the selected columns. The first `effect_count` have an effect."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, level_count, (column_count, row_count))
    number = rng.normal(size=row_count)
    y = 3 * number + rng.normal(0, 0.3, row_count)
    y += sum(rng.normal(size=level_count)[own] for own in codes[:effect_count])
    columns = [*codes.astype(str).astype(object), number]
    split, is_persistent = GroupSplit(np.arange(row_count)), np.zeros(row_count, bool)
    rows = Rows.from_split(columns, y, np.ones(row_count), split, is_persistent)
    features = select_categories(fit_features(columns), rows, y[:, None])
    assert features[-1].weight == 1
    return {index for index, feature in enumerate(features[:-1]) if feature.weight}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("effect_count", [5, 20])
def test_columns_with_an_effect_are_kept_and_most_others_are_not(seed, effect_count):
    selected = select_simulated(seed, 100, 30, effect_count)
    assert selected >= set(range(effect_count))
    assert len(selected) <= effect_count + 10


@pytest.mark.parametrize("seed", range(3))
def test_all_columns_are_kept_where_each_has_a_weak_effect(seed):
    assert len(select_simulated(seed, 100, 30, 100)) == 100


@pytest.mark.parametrize(("column_count", "level_count"), [(10, 30), (200, 3)])
def test_few_indicator_columns_need_no_selection(column_count, level_count):
    assert len(select_simulated(0, column_count, level_count, 2)) == column_count
