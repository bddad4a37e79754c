"""The formulas of a classifier's `Marginalization`."""

from collections.abc import Sequence

import numpy as np

from rvm.io.export.graph import Node, each, joined, times, total
from rvm.tabular.marginalization import MissingPattern


def correct_log_odds(
    log_odds: Node, patterns: Sequence[MissingPattern], is_missing: Sequence[Node]
) -> Node:
    """`log_odds` has a value for each output, and `is_missing` a node for each input."""
    if not patterns:
        return log_odds
    indicators = [each("where", flag, 1.0, 0.0) for flag in is_missing]
    counts = joined(total(joined(indicators[i] for i in p.columns)) for p in patterns)
    sizes = np.array([len(pattern.columns) for pattern in patterns], dtype=float)
    matches = each("where", each("eq", counts, sizes), 1.0, 0.0)
    offsets = times(np.column_stack([pattern.offsets for pattern in patterns]), matches)
    variances = times(np.column_stack([pattern.variances for pattern in patterns]), matches)
    return (log_odds + offsets) / each("sqrt", 1.0 + variances)
