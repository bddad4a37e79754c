"""The two ways to run a swarm: as published, for a set number of generations, or adaptively."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from optuna_swarm.rules import Array, Swarm
from optuna_swarm.search.archive import Archive
from optuna_swarm.search.history import History
from optuna_swarm.search.space import Space, reflect
from swarm_checks import InputError, whole_number

PATIENCE = 12  # generations without a gain, after which an adaptive swarm starts afresh
COLLAPSED = 1e-7  # it also starts afresh when its best points lie this close together
SPARSE_MOVES = 0.3  # the share of candidates that differ from the leader in only a few coordinates
REDRAWN_NUMBERS, REDRAWN_CATEGORIES = 0.1, 0.3  # coordinates per candidate, on average


class Schedule(ABC):
    """When a swarm starts afresh, and how a rule's moves become candidates in the unit cube."""

    default_population: ClassVar[int | None]
    """The number of members, or None if it follows the number of parameters."""
    default_surrogate: ClassVar[bool]
    ranks_plateaus: ClassVar[bool]
    """Whether the surrogate fits ranks in place of losses when good trials tie on a grid."""
    n_generations: int | None
    """The generations from one random start to the next, or None if that is not set ahead."""

    @abstractmethod
    def archive(self, history: History, space: Space, number: int, population: int) -> Archive:
        """The results that trial `number` builds on. The swarm first restarts if that is due."""

    @abstractmethod
    def is_starting(self, archive: Archive, number: int, population: int) -> bool:
        """Whether trial `number` belongs to the random start."""

    @abstractmethod
    def n_candidates(self, most: int, use_surrogate: bool) -> int:
        """How many candidates a member draws, if there is time for `most`."""

    @abstractmethod
    def candidates(
        self, moves: Array, swarm: Swarm, space: Space, rng: np.random.Generator
    ) -> Array:
        """Turn a rule's moves, which may leave the unit cube, into points inside it."""


@dataclass(frozen=True)
class ClassicSchedule(Schedule):
    """The published frame: a random generation, then moves until `n_generations` have passed."""

    n_generations: int = 30

    default_population = 25
    default_surrogate = False
    ranks_plateaus = False

    def archive(self, history: History, space: Space, number: int, population: int) -> Archive:
        history.restart(number - number % (population * self.n_generations))
        return Archive(history.attempt, space)

    def is_starting(self, archive: Archive, number: int, population: int) -> bool:
        return number - archive.attempt.start < population

    def n_candidates(self, most: int, use_surrogate: bool) -> int:
        # A published algorithm takes the one move that it draws, even to a point already tried.
        return most if use_surrogate else 1

    def candidates(
        self, moves: Array, swarm: Swarm, space: Space, rng: np.random.Generator
    ) -> Array:
        return moves.clip(0, 1)


@dataclass(frozen=True)
class AdaptiveSchedule(Schedule):
    """A run of no set length: the swarm starts afresh when it has collapsed or stopped gaining."""

    n_generations = None

    default_population = None
    default_surrogate = True
    ranks_plateaus = True

    def archive(self, history: History, space: Space, number: int, population: int) -> Archive:
        archive = Archive(history.attempt, space)
        elite = archive.points[:population]
        collapsed = len(elite) == population and np.abs(elite - elite[0]).max() < COLLAPSED
        if collapsed or archive.attempt.turns_without_gain > PATIENCE * population:
            history.restart(number)
            return Archive(history.attempt, space)
        return archive

    def is_starting(self, archive: Archive, number: int, population: int) -> bool:
        return len(archive.results) < min(population, len(archive.space.names) + 4)

    def n_candidates(self, most: int, use_surrogate: bool) -> int:
        # Even without a surrogate, the spare candidates let the planner pass over repeats.
        return most

    def candidates(
        self, moves: Array, swarm: Swarm, space: Space, rng: np.random.Generator
    ) -> Array:
        count, dimension = shape = moves.shape
        # Real objectives often depend on a few parameters, so some moves change only one or two.
        stays = (rng.random(shape) > 1.5 / dimension) & (rng.random((count, 1)) < SPARSE_MOVES)
        moves = np.where(stays, swarm.leader, reflect(moves))
        redraw_chance: Array | float = REDRAWN_NUMBERS / dimension
        if (categorical := space.n_choices > 0).any():
            # Categories have no order to move along, so they are copied from another point.
            inherited = np.where(rng.random(shape) < 0.5, swarm.leader, swarm.others(rng, count))
            moves = np.where(categorical, inherited, moves)
            redraw_chance = np.where(
                categorical, REDRAWN_CATEGORIES / categorical.sum(), redraw_chance
            )
        # Without a fresh draw now and then, a coordinate that the members agree on would freeze.
        return np.where(rng.random(shape) < redraw_chance, rng.random(shape), moves)


def schedule_for(variant: str, n_generations: int | None) -> Schedule:
    """The variant named "classic" has the classic schedule, and any other the adaptive one."""
    if variant != "classic":
        if n_generations is not None:
            raise InputError("n_generations needs variant='classic': no other has a set length.")
        return AdaptiveSchedule()
    if n_generations is None:
        return ClassicSchedule()
    return ClassicSchedule(whole_number("n_generations", n_generations, 2))
