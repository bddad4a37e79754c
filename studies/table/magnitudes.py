"""Whether a column's suffixes, as in 850K and 2.38M, are magnitudes rather than units or labels."""

import itertools
import math
import re
from collections import defaultdict

import pandas as pd

from rvm.tabular import CellReader, name_key

_QUANTITY_NAME = re.compile(
    r"(?<![a-z])(vol|volume|turnover|market.?cap)(?![a-z])|交易量|成交[量额]|出来高"
)


def has_magnitude_suffixes(column: pd.Series, reader: CellReader) -> bool:
    """Return whether the text in `column`, a result of `reader.read`, is mostly magnitudes.

    A magnitude changes as the numbers grow, so 980K is followed closely by 1.02M. A unit, as in
    300K for kelvin, does not change, and the labels 4K and 3M are far apart. Where the suffix never
    changes, only a name such as "volume" tells.
    """
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return False
    sizes, cells, word_count = defaultdict(list), column.dropna().unique(), 0
    for cell in cells:
        if not isinstance(cell, str):
            sizes[0].append(abs(cell) if isinstance(cell, float) else 0.0)
        elif parsed := reader.parse_magnitude(cell):
            sizes[parsed[1]].append(abs(parsed[0]))
        elif 2 * (word_count := word_count + 1) >= len(cells):
            return False
    if sum(len(values) for exponent, values in sizes.items() if exponent) <= word_count:
        return False
    ranges = [(min(values), max(values)) for _, values in sorted(sizes.items())]
    # A gap under half of the step of 1,000, on a log scale, is nearer to none than to a whole step.
    return bool(_QUANTITY_NAME.search(name_key(column.name))) or any(
        lowest < math.sqrt(1000) * highest
        for (_, highest), (lowest, _) in itertools.pairwise(ranges)
    )
