"""Stopping a study once it has nothing more to gain."""

import math
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from optuna import Study
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm.rules import Array
from optuna_swarm.search import swarm_turn
from optuna_swarm.trial_reader import TrialReader
from swarm_checks import InputError

GENERATION_WITHOUT_SWARM = 20  # trials that count as a generation if the sampler is no swarm

PerObjective = float | Sequence[float]


@dataclass
class _Progress:
    """How far one study has come. A turn is a pair of generation and member."""

    reader: TrialReader = field(default_factory=TrialReader)
    is_on_target: bool = False
    gains: list[Array] = field(default_factory=list)  # the losses of the gains that none has beaten
    gain_turn: tuple[int, int] = (0, 0)  # the turn of the last gain
    turn: tuple[int, int] = (0, 0)  # the latest turn


class EarlyStopping:
    """A callback for `Study.optimize` and `optimize_until` that stops a study early.

    It judges by the stored trials, so a resumed study stops where an uninterrupted one would.

    Parameters
    ----------
    patience : int, optional
        Stop after so many generations without a gain. For a sampler that is no swarm, a generation
        is 20 trials.
    tolerance : float, or one for each objective, default 0
        A gain must exceed this, in the objective's units. Small gains add up. With several
        objectives, a trial gains if it beats each earlier gain by this much in one of them.
    target : float, or one for each objective, optional
        Stop once a feasible trial is this good, in every objective.
    """

    def __init__(
        self,
        patience: int | None = None,
        *,
        tolerance: PerObjective = 0.0,
        target: PerObjective | None = None,
    ) -> None:
        if patience is None and target is None:
            raise InputError("EarlyStopping needs a patience, a target, or both.")
        if patience is not None and not patience >= 1:
            raise InputError(f"patience must be 1 or more generations, not {patience!r}.")
        if not (np.asarray(tolerance) >= 0).all():
            raise InputError(f"tolerance must be 0 or more, not {tolerance!r}.")
        self.patience, self.tolerance, self.target = patience, tolerance, target
        self._lock = threading.RLock()  # in Python 3.14, Ctrl-C can leave a lock held by its thread
        self._progress: weakref.WeakKeyDictionary[Study, _Progress] = weakref.WeakKeyDictionary()

    def __call__(self, study: Study, trial: FrozenTrial) -> None:
        if self.should_stop(study):
            study.stop()

    def __getstate__(self) -> dict[str, Any]:
        return {"patience": self.patience, "tolerance": self.tolerance, "target": self.target}

    def __setstate__(self, state: dict[str, Any]) -> None:
        EarlyStopping.__init__(self, **state)

    def should_stop(self, study: Study) -> bool:
        """Whether the study has reached the target or run out of patience."""
        signs = np.array([-1 if way == StudyDirection.MAXIMIZE else 1 for way in study.directions])
        target = math.nan if self.target is None else self.target
        if np.size(self.tolerance) not in (1, len(signs)) or (
            self.target is not None and np.size(target) != len(signs)
        ):
            raise InputError(
                f"The study has {len(signs)} objective(s), so EarlyStopping needs a target or a "
                "tolerance for each."
            )
        with self._lock:
            seen = self._progress.setdefault(study, _Progress())
            for trial in seen.reader.newly_finished(study.get_trials(deepcopy=False)):
                turn = swarm_turn(trial) or divmod(trial.number, GENERATION_WITHOUT_SWARM)
                seen.turn = max(seen.turn, turn)
                feasible = all(value <= 0 for value in trial.constraints.values())
                if trial.state == TrialState.COMPLETE and feasible:
                    losses = signs * np.array(trial.values)
                    seen.is_on_target |= bool((losses <= signs * target).all())
                    beats = losses < np.reshape(seen.gains, (-1, len(signs))) - self.tolerance
                    if beats.any(axis=1).all() and (losses < math.inf).all():
                        seen.gains = [gain for gain in seen.gains if (gain < losses).any()]
                        seen.gains.append(losses)
                        seen.gain_turn = seen.turn
        if seen.is_on_target:
            return True
        if self.patience is None or not seen.gains:
            return False
        return seen.turn >= (seen.gain_turn[0] + self.patience, seen.gain_turn[1])
