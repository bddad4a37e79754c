"""Handing out the trials of a study that only this process can reach."""

import contextlib
import threading
from collections.abc import Iterator

import optuna
from optuna.trial import TrialState

from optuna_swarm.running.storage import NoTrial
from optuna_swarm.trial_reader import TrialReader


class Tally:
    """The finished and the running trials, as the threads that run one study share them."""

    def __init__(self) -> None:
        self.lock, self.reader = threading.Lock(), TrialReader()
        self.n_counted = 0
        self.running: set[int] = set()


@contextlib.contextmanager
def new_tally(study: optuna.Study) -> Iterator[Tally]:
    yield Tally()


class LocalQueue:
    """The queue for a storage that workers cannot share. It recovers no trials."""

    def __init__(self, study: optuna.Study, tally: Tally) -> None:
        self._study, self._tally = study, tally
        self._trial: optuna.Trial | None = None

    def claim(self, n_trials: int) -> optuna.Trial | NoTrial:
        tally = self._tally
        with tally.lock:
            for trial in tally.reader.newly_finished(self._study.get_trials(deepcopy=False)):
                tally.n_counted += trial.state != TrialState.FAIL
                tally.running.discard(trial.number)
            if tally.n_counted >= n_trials:
                return NoTrial.TOTAL_REACHED
            if tally.n_counted + len(tally.running) >= n_trials:
                return NoTrial.OTHERS_RUN_THE_REST
            self._trial = self._study.ask()
            tally.running.add(self._trial.number)
        return self._trial

    def close(self) -> None:
        if self._trial is not None:
            self._study.tell(self._trial, state=TrialState.FAIL, skip_if_finished=True)
