"""Finding the trials that have finished since a study was last read."""

from collections.abc import Sequence

from optuna.trial import FrozenTrial


class TrialReader:
    """Hands out each finished trial of a study once.

    It looks only at new and unfinished trials, so a call costs no more in a long study.
    """

    def __init__(self) -> None:
        self._n_seen = 0
        self.unfinished: list[FrozenTrial] = []

    def newly_finished(self, trials: Sequence[FrozenTrial]) -> list[FrozenTrial]:
        """The trials that have finished since the last call.

        `trials` must be the whole study, so that a trial's number is its index.
        """
        changed = [trials[trial.number] for trial in self.unfinished] + list(trials[self._n_seen :])
        self._n_seen = len(trials)
        self.unfinished = [trial for trial in changed if not trial.state.is_finished()]
        return [trial for trial in changed if trial.state.is_finished()]
