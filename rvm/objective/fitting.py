"""Fitting a trial's parameters to the folds, with what nearby trials can share."""

import functools
import math
import time
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rvm.estimator import BaseRVM
from rvm.solver import HeadStart
from rvm.tabular import Fold, Task
from swarm_checks.threads import in_threads

# Vectors are chosen at the nearest power of these factors; see `rvm.solver.head_start`.
_LATTICE = {"gamma": 2.0, "alpha": 100.0, "noise": 2.5}
_WORTH_A_THREAD = 0.012  # seconds: a shorter fit is mostly Python, which threads only slow down
_MOST_WASTED = 0.4  # the chance that a fold is fitted in vain

Params = Mapping[str, Any]


@dataclass(frozen=True)
class FoldScore:
    error: float = math.nan
    n_vectors: int = 0
    failure: str | None = None  # why the fit gave no error


@dataclass(frozen=True)
class FoldFitter:
    folds: Sequence[Fold]
    task: Task
    settings: Params  # of every estimator, unless a trial has its own
    fixed: Collection[str]  # the parameters that the user gave one value
    n_threads: int
    _head_starts: dict[tuple[Any, ...], HeadStart] = field(default_factory=dict)
    _usual_seconds: dict[bool, float] = field(default_factory=dict)  # by `_must_search`
    _latest_ends: deque[int] = field(default_factory=lambda: deque(maxlen=30))

    def estimator(self, params: Params) -> BaseRVM:
        return self.task.estimator(**{**self.settings, **params})

    def fit(self, params: Params, number: int, moves_vectors: bool = False) -> Any:
        lesson = replace(
            self.folds[number].course.lesson,
            moves_vectors=moves_vectors,
            head_start=self._head_start(params, number),
        )
        return self.estimator(params).fit_lesson(lesson)

    def batch(self, params: Params, done: int) -> range:
        """The folds to score next. One that the trial will hardly reach would be wasted."""
        if self._threads_for(params, done) == 1:
            return range(done, done + 1)
        ends = [end for end in list(self._latest_ends) if end > done] or [len(self.folds)]
        end = int(np.quantile(ends, _MOST_WASTED, method="lower"))
        # Where trials are pruned, a hopeless one should cost no more than a fold on each thread.
        return range(done, min(end, self.n_threads) if done == 0 and min(ends) < end else end)

    def note_end(self, n_scored: int) -> None:
        self._latest_ends.append(n_scored)

    def _threads_for(self, params: Params, number: int) -> int:
        """How many folds to fit at once, judging by the latest fits like this fold's."""
        seconds = self._usual_seconds.get(self._must_search(params, number), math.inf)
        return self.n_threads if seconds > _WORTH_A_THREAD else 1

    def scores(self, params: Params, numbers: Sequence[int]) -> list[FoldScore]:
        score = functools.partial(self._score, {**params, **self.task.trial_settings})
        return list(in_threads(score, numbers, self._threads_for(params, numbers[-1])))

    def fit_all(self, params: Params, moves_vectors: bool = False) -> list[BaseRVM]:
        fit = functools.partial(self.fit, params, moves_vectors=moves_vectors)
        return list(in_threads(fit, range(len(self.folds)), self.n_threads))

    def _must_search(self, params: Params, number: int) -> bool:
        head_start = self._head_start(params, number)
        return head_start is None or not head_start.found

    def _head_start(self, params: Params, number: int) -> HeadStart | None:
        if "coef0" in params or "max_vectors" in params:  # then two trials are seldom alike
            return None
        nearby = {"gamma": 1.0}  # the linear kernel has none
        for name, step in _LATTICE.items():
            if value := params.get(name):
                is_exact = name in self.fixed
                nearby[name] = value if is_exact else step ** round(math.log(value, step))
        key = (number, params["kernel"], *nearby.values())
        return self._head_starts.setdefault(key, HeadStart(**nearby))  # type: ignore[arg-type]

    def _score(self, params: Params, number: int) -> FoldScore:
        kind, started = self._must_search(params, number), time.thread_time()
        try:
            model = self.fit(params, number)
            seconds = time.thread_time() - started
            self._usual_seconds[kind] = 0.8 * self._usual_seconds.get(kind, seconds) + 0.2 * seconds
            with np.errstate(all="ignore"):
                error = self.folds[number].loss(model, self.task)
        except (np.linalg.LinAlgError, FloatingPointError) as failure:
            return FoldScore(failure=str(failure))
        if not math.isfinite(error):
            return FoldScore(failure="The predictions are NaN or infinite.")
        return FoldScore(error, model.n_basis_functions_)
