"""Making Optuna's own samplers resume exactly, as the swarms do."""

import contextlib
import threading
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import optuna_private


@contextlib.contextmanager
def made_repeatable(study: Study) -> Iterator[None]:
    """Wrap the study's sampler for one run, if it is one of Optuna's."""
    sampler = study.sampler
    if isinstance(sampler, Repeatable) or not optuna_private.random_states(sampler):
        yield
        return
    study.sampler = wrapper = Repeatable(sampler)
    try:
        yield
    finally:
        if study.sampler is wrapper:  # a callback may have chosen another
            study.sampler = sampler


class Repeatable(BaseSampler):
    """A wrapper that reseeds a sampler from its seed and the trial's number before each draw.

    Left alone, a seeded sampler starts its stream again in each new process, so it repeats its
    first points after a resume, and workers repeat each other.

    It is a transparent proxy: callbacks and objectives reach the sampler's attributes through it,
    and `isinstance` sees the sampler's class.
    """

    _sampler: BaseSampler
    _seed: int
    _lock: threading.RLock  # another thread must not reseed between a seed and its draw

    def __init__(self, sampler: BaseSampler) -> None:
        seed = optuna_private.seed_of(sampler)
        vars(self).update(_sampler=sampler, _seed=seed, _lock=threading.RLock())

    @property  # type: ignore[misc]
    def __class__(self) -> type[BaseSampler]:  # type: ignore[override]
        return type(self._sampler)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # `copy` and `pickle` must use the proxy's own protocol
            raise AttributeError(name)
        return getattr(self._sampler, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._sampler, name, value)

    def __str__(self) -> str:
        return str(self._sampler)

    def get_wrapped_sampler(self) -> BaseSampler:
        return self._sampler

    def reseed_rng(self) -> None:
        self._sampler.reseed_rng()

    def __reduce__(self) -> tuple[Any, ...]:
        return Repeatable, (self._sampler,)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        return self._sampler.infer_relative_search_space(study, trial)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        with self._lock:
            self._reseed(trial, "")
            return self._sampler.sample_relative(study, trial, search_space)

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        with self._lock:
            self._reseed(trial, param_name)
            return self._sampler.sample_independent(study, trial, param_name, param_distribution)

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        self._sampler.before_trial(study, trial)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        self._sampler.after_trial(study, trial, state, values)

    def _reseed(self, trial: FrozenTrial, name: str) -> None:
        for index, state in enumerate(optuna_private.random_states(self._sampler)):
            state.rng.seed([self._seed, trial.number, zlib.crc32(name.encode()), index])
