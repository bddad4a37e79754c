"""Numbers that loggers and databases conventionally write for a missing value."""

import re

_REPEATED_DIGITS = re.compile(r"-?9{2,}(\.9+)?|-?9{3,}[0-8]|-9\.9{2,}|-(7{3,}|8{3,})")
_INTEGER_LIMITS = (-(2**31), -(2**15), 2**15 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1)


def is_conventional_sentinel(value: float) -> bool:
    """Return whether `value` is a run of nines, such as -999 or 99.9, or an integer type's limit.

    This is the form alone. A price of 999 has it too.
    """
    text = repr(float(value)).removesuffix(".0")
    return value in _INTEGER_LIMITS or bool(_REPEATED_DIGITS.fullmatch(text))
