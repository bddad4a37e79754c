"""Whether samplers can be told apart."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import scipy

from studies.output import PairedTest

LEVEL = 0.05


def paired_tests(scores: Mapping[str, Sequence[float]]) -> list[PairedTest]:
    """A paired t-test over the seeds for each two samplers, with Holm's correction."""
    pairs = list(itertools.combinations(scores, 2))
    p = np.array([_p_value(scores[a], scores[b]) for a, b in pairs])
    # Holm: of m tests, the k-th smallest p is multiplied by m - k + 1, and their order is kept.
    order, corrected = np.argsort(p, kind="stable"), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return [
        PairedTest(
            a=a,
            b=b,
            difference=float(np.subtract(scores[a], scores[b]).mean()),
            p=plain,
            p_holm=holm,
            distinct=holm < LEVEL,
        )
        for (a, b), plain, holm in zip(pairs, p.tolist(), corrected.tolist(), strict=True)
    ]


def _p_value(a: Sequence[float], b: Sequence[float]) -> float:
    """One seed, or equal scores, tell nothing; SciPy would return NaN."""
    return float(scipy.stats.ttest_rel(a, b).pvalue) if len(a) > 1 and list(a) != list(b) else 1.0
