"""Why the prediction for a row is doubtful, in words that name the columns."""

from collections.abc import Sequence

import numpy as np

from rvm.tabular.domain import Domain, find_missing
from rvm.tabular.preprocessing import CategoryFeature, Feature
from swarm_checks import first_few

BLANK, NEW, OUTSIDE = "blank", "new category", "outside the training data"
COMBINATION = "unusual combination"
SHORT = "too little history"
CLIPPED = "clipped to the target's range"
_MOST_NAMED = 8


def doubts(
    domain: Domain,
    features: Sequence[Feature],
    columns: Sequence[np.ndarray],
    names: Sequence[str],
    is_short: np.ndarray,
) -> np.ndarray:
    """A note for each row, such as "blank: age; new category: shop". An ordinary row has ""."""
    is_missing = [find_missing(column) for column in columns]
    has_many_missing = sum(is_missing) > domain.max_missing_count
    found = {(SHORT, ""): is_short}
    is_outside = np.zeros(len(is_short), dtype=bool)
    for feature, usual, column, missing, name in zip(
        features, domain.columns, columns, is_missing, names, strict=True
    ):
        found[BLANK, name] = usual.flag_missing(missing) | (missing & has_many_missing)
        if isinstance(feature, CategoryFeature):
            found[NEW, name] = usual.flag_new(feature.is_unknown(column) & ~missing)
        else:
            found[OUTSIDE, name] = usual.flag_outside(column)
            is_outside |= found[OUTSIDE, name]
    if joint := domain.joint:
        for index, rows in zip(joint.indices, joint.flag_cells(columns), strict=True):
            found[COMBINATION, names[index]] = rows & ~is_outside
    causes = [cause for cause, rows in found.items() if rows.any()]
    flags = np.array([found[cause] for cause in causes])
    notes = np.full(len(columns[0]), "", dtype=object)
    if causes:
        doubtful = np.flatnonzero(flags.any(axis=0))
        # Many rows share their causes, so each note is worded once. Bytes sort faster than rows.
        packed = np.ascontiguousarray(np.packbits(flags[:, doubtful], axis=0).T)
        keys = packed.view(f"S{packed.shape[1]}").ravel()
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        patterns = flags.T[doubtful[first]]
        worded = [_worded([causes[i] for i in np.flatnonzero(pattern)]) for pattern in patterns]
        notes[doubtful] = np.array(worded, dtype=object)[inverse]
    return notes


def add_clipping_notes(notes: np.ndarray, is_clipped: np.ndarray) -> np.ndarray:
    """Return `notes` with `CLIPPED` appended in the rows where `is_clipped` is set."""
    notes = notes.copy()
    notes[is_clipped] = [f"{note}; {CLIPPED}" if note else CLIPPED for note in notes[is_clipped]]
    return notes


def _worded(causes: list[tuple[str, str]]) -> str:
    parts = [SHORT] if (SHORT, "") in causes else []
    for kind in (BLANK, NEW, OUTSIDE, COMBINATION):
        if names := [name for its_kind, name in causes if its_kind == kind]:
            parts.append(f"{kind}: {first_few(names, _MOST_NAMED)}")
    return "; ".join(parts)
