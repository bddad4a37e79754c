"""The one Optuna sampler that every swarm shares."""

import dataclasses
import math
import secrets
import threading
import weakref
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import optuna_private
from optuna_swarm.rules import MoveRule
from optuna_swarm.search import (
    TURN_KEY,
    Decision,
    FrontHistory,
    History,
    Planner,
    Space,
    Turn,
    schedule_for,
    turn_note,
)
from swarm_checks import InputError, whole_number
from swarm_checks.threads import one_blas_thread


class SwarmSampler(BaseSampler):
    """A swarm as an Optuna sampler. A subclass only names its move rules in `variants`.

    Parameters
    ----------
    seed : int, optional
        A trial's randomness depends on the seed and the trial's number alone, so a resumed study
        repeats an uninterrupted one, and workers that share a seed do not repeat each other.
    population_size : int, optional
        The number of members. By default it is 16 + 4 ln(parameters), or 25 when classic.
    variant : {"adaptive", "classic"}, default "adaptive"
        "classic" is the algorithm as published. "adaptive" searches much better.
    surrogate : bool, optional
        Whether a local model picks among a member's candidate moves. By default it does, unless
        the variant is classic.
    n_generations : int, default 30
        Classic only: the generations in a run. A longer study starts a new swarm after them.
    **constants
        The constants of the algorithm, which are the fields of its move rule.
    """

    variants: ClassVar[Mapping[str, type[MoveRule]]] = {}

    def __init__(
        self,
        *,
        seed: int | None = None,
        population_size: int | None = None,
        variant: str = "adaptive",
        surrogate: bool | None = None,
        n_generations: int | None = None,
        **constants: float,
    ) -> None:
        if variant not in list(self.variants):
            raise InputError(f"variant must be one of {list(self.variants)}, not {variant!r}.")
        if surrogate not in (None, True, False):
            raise InputError(f"surrogate must be True or False, not {surrogate!r}.")
        if "constraints_func" in constants:
            raise InputError(
                f"{type(self).__name__} takes no constraints_func. Call "
                "trial.set_constraint(name, value) in the objective instead. A trial is feasible "
                "when all its values are 0 or less."
            )
        # A second reading of a classic form, such as "program-classic", keeps its schedule.
        self._schedule = schedule_for(variant.rpartition("-")[2], n_generations)
        known = [constant.name for constant in dataclasses.fields(self.variants[variant])]
        if unknown := sorted(set(constants) - set(known)):
            raise InputError(
                f"The {variant} {type(self).__name__} has no argument {', '.join(unknown)}. "
                f"Its constants are: {', '.join(known) or 'none'}."
            )
        self.rule = self.variants[variant](**constants)
        self.variant = variant
        self.surrogate = self._schedule.default_surrogate if surrogate is None else bool(surrogate)
        self.seed = None if seed is None else whole_number("seed", seed, 0)
        self.population_size = self._schedule.default_population
        if population_size is not None:
            self.population_size = whole_number("population_size", population_size, 2)
        self._entropy = secrets.randbits(63) if self.seed is None else self.seed
        self._reset_caches()

    @property
    def n_generations(self) -> int | None:
        """The generations in a classic run, or None for an adaptive one."""
        return self._schedule.n_generations

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that rebuild this sampler."""
        names = ("seed", "population_size", "variant", "surrogate", "n_generations")
        return {name: getattr(self, name) for name in names} | dataclasses.asdict(self.rule)

    def population(self, dimension: int) -> int:
        """The number of members in a space of so many parameters."""
        return self.population_size or 16 + int(4 * math.log(max(dimension, 1)))

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        with self._lock:
            return dict(self._planner(study, trial).history.space.distributions)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        with self._lock:
            planner = self._planner(study, trial)
            space = planner.history.space
            population = self.population(len(space.names))
            if search_space != space.distributions:
                space = Space(search_space)
            params: dict[str, Any] = {}
            decision = None
            if search_space:
                rng = np.random.default_rng([self._entropy, trial.number])
                with one_blas_thread():
                    point, decision = planner.plan(space, trial.number, population, rng)
                params = space.decode(point)
        self._store_note(study, trial, population, decision)
        return params

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """Draw uniformly. Optuna asks this for a parameter or range that the swarm has not met."""
        self._check_objectives(study)
        rng = np.random.default_rng([self._entropy, trial.number, zlib.crc32(param_name.encode())])
        return Space({param_name: param_distribution}).decode(rng.random(1))[param_name]

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        self._check_objectives(study)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        # An enqueued trial never reaches `sample_relative`, but takes a member's turn all the same.
        if TURN_KEY not in trial.system_attrs:
            self._store_note(study, trial, self.population(len(trial.params)), None)

    def __getstate__(self) -> dict[str, Any]:
        caches = ("_lock", "_planners")
        return {name: value for name, value in vars(self).items() if name not in caches}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._reset_caches()

    def _reset_caches(self) -> None:
        self._lock = threading.RLock()  # in Python 3.14, Ctrl-C can leave a lock held by its thread
        self._planners: weakref.WeakKeyDictionary[Study, tuple[tuple[int, int], Planner]] = (
            weakref.WeakKeyDictionary()
        )

    def _planner(self, study: Study, trial: FrozenTrial) -> Planner:
        """The study's planner, with its history brought up to this trial."""
        self._check_objectives(study)
        study = optuna_private.whole_study(study)
        if study not in self._planners:
            signs = [-1.0 if way == StudyDirection.MAXIMIZE else 1.0 for way in study.directions]
            history = History(signs[0], self.rule.success_rate, self.population)
            if len(signs) > 1:
                history = FrontHistory(signs, self.population)
            planner = Planner(self.rule, self._schedule, history, self.surrogate)
        else:
            asked, planner = self._planners[study]
            # Optuna asks twice for each trial, and the study need be read only once.
            if asked == (trial.number, id(trial)):
                return planner
            # If Ctrl-C cuts the update short, the next trial reads the study afresh.
            del self._planners[study]
        planner.history.update(study.get_trials(deepcopy=False), trial.number)
        self._planners[study] = ((trial.number, id(trial)), planner)
        return planner

    def _store_note(
        self, study: Study, trial: FrozenTrial, population: int, decision: Decision | None
    ) -> None:
        note = turn_note(Turn(*divmod(trial.number, population)), decision)
        optuna_private.set_trial_system_attr(study, trial, TURN_KEY, note)

    def _check_objectives(self, study: Study) -> None:
        if self.n_generations and len(study.directions) > 1:
            raise InputError(
                f"The {self.variant} form takes one objective, as it was published. For several, "
                "leave out variant."
            )
