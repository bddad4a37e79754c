"""What a worker is told when it asks for a trial and there is none to run."""

import enum


class NoTrial(enum.Enum):
    """Why a queue has no trial to hand out."""

    TOTAL_REACHED = enum.auto()
    OTHERS_RUN_THE_REST = enum.auto()
    """The worker should ask again shortly, because one of those trials may yet fail."""
