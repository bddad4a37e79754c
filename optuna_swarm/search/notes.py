"""The note that a swarm sampler stores on each trial, for later turns and other workers to read."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from optuna.trial import FrozenTrial

from swarm_checks import InputError

TURN_KEY = "optuna_swarm:turn"
TURN_VERSION = 1


class Turn(NamedTuple):
    """A trial's place in the swarm: its generation and its member, both counted from 0."""

    generation: int
    member: int


@dataclass(frozen=True)
class Decision:
    """What the planner knew when it chose a trial's point."""

    start: int
    """The number of the trial at which the swarm last started from random points."""
    leader: int | None = None
    """The number of the best trial at the time, or None if the point was drawn at random."""
    hyperparameters: dict[str, Any] | None = None
    """The surrogate's hyperparameters as JSON, or None if the surrogate was not asked."""


def turn_note(turn: Turn, decision: Decision | None) -> dict[str, Any]:
    """The JSON to store under `TURN_KEY`. Only a trial that the planner chose has a decision."""
    note: dict[str, Any] = {"version": TURN_VERSION, **turn._asdict()}
    if decision is not None:
        note |= {
            "start": decision.start,
            "leader": decision.leader,
            "shape": decision.hyperparameters,
        }
    return {key: value for key, value in note.items() if value is not None}


def swarm_turn(trial: FrozenTrial) -> Turn | None:
    """The generation and member of a trial, or None if no swarm sampler ran it."""
    note = _read_note(trial)
    return Turn(note["generation"], note["member"]) if note else None


def read_decision(trial: FrozenTrial) -> Decision | None:
    """The decision behind a trial, or None if the planner did not choose its point."""
    note = _read_note(trial)
    if "start" not in note:
        return None
    return Decision(note["start"], note.get("leader"), note.get("shape"))


def _read_note(trial: FrozenTrial) -> dict[str, Any]:
    note: dict[str, Any] = trial.system_attrs.get(TURN_KEY, {})
    if note.get("version", TURN_VERSION) > TURN_VERSION:
        raise InputError("A newer optuna-swarm wrote this study. Upgrade to go on with it.")
    return note
