"""Lines of nothing but plain numbers, which need no string for each of their cells."""

import msgspec
import numpy as np
import pandas as pd

LINE = -1  # the name of the column that holds each row's line


def read_plain(lines: list[str], delimiter: str, width: int) -> pd.DataFrame | None:
    """Return the cells as floats, and the lines; None if any cell is something else."""
    bare = [line.rstrip("\r\n") for line in lines]
    text = "\n".join(bare).encode(errors="replace")
    marks = delimiter.encode() * (width - 1)
    if text.translate(None, b"0123456789.+-eE") != b"\n".join([marks] * len(lines)):
        return None
    commas = bytes.maketrans(b"\n" + delimiter.encode(), b",,")
    try:  # JSON's numbers are the plain ones, and its parser is exact and the quickest at hand
        numbers = msgspec.json.decode(b"[%b]" % text.translate(commas), type=list[float])
    except msgspec.DecodeError:
        return None
    if len(numbers) != width * len(lines):  # one empty line is an empty list
        return None
    frame = pd.DataFrame(np.fromiter(numbers, float, len(numbers)).reshape(-1, width))
    frame[LINE] = pd.Series(bare, dtype=object)
    return frame
