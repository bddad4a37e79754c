"""Samplers by name: ours, Optuna's, and those that other packages add through an entry point."""

import importlib.metadata
import importlib.util
from numbers import Real
from types import FunctionType
from typing import Any

from optuna.samplers import BaseSampler, CmaEsSampler, GPSampler, RandomSampler, TPESampler

from optuna_swarm import optuna_private
from optuna_swarm.sampler import SwarmSampler
from optuna_swarm.swarms import AOSampler, PSOSampler, SOASampler
from swarm_checks import InputError, whole_number

ENTRY_POINT_GROUP = "optuna_swarm.samplers"
SWARMS: dict[str, type[SwarmSampler]] = {"pso": PSOSampler, "soa": SOASampler, "ao": AOSampler}
OPTUNA_SAMPLERS: dict[str, Any] = {
    "tpe": TPESampler,
    "cmaes": CmaEsSampler,
    "gp": GPSampler,
    "random": RandomSampler,
}


def sampler_names() -> list[str]:
    """Every name that `make_sampler` accepts."""
    return [*_swarm_variants(), *OPTUNA_SAMPLERS]


def is_swarm_name(name: str) -> bool:
    """Whether this names a swarm. It is False for Optuna's own samplers and for unknown names."""
    return name not in OPTUNA_SAMPLERS and name in _swarm_variants()


def make_sampler(name: str, *, seed: int | None = None, **settings: Any) -> BaseSampler:
    """The sampler of a name such as "soa", "pso-classic" or "tpe". Only swarms take settings."""
    if name in OPTUNA_SAMPLERS:
        if settings:
            raise InputError(f"{name} is no swarm, so it takes no {' or '.join(settings)}.")
        if name == "gp" and importlib.util.find_spec("torch") is None:
            raise InputError("The gp sampler needs PyTorch. Install it with: pip install torch")
        if seed is not None and (seed := whole_number("seed", seed, 0)) >= 2**32:
            raise InputError(f"The seed of {name} must be below 2**32, not {seed}.")
        sampler: BaseSampler = OPTUNA_SAMPLERS[name](seed=seed)
        return sampler
    if name not in (swarms := _swarm_variants()):
        raise InputError(f"There is no sampler {name!r}. Choose from {', '.join(sampler_names())}.")
    swarm, variant = swarms[name]
    return swarm(seed=seed, **{**settings, "variant": variant})


def describe_sampler(sampler: BaseSampler) -> dict[str, Any]:
    """A sampler's name and settings as JSON.

    The settings are None if `make_sampler` could not rebuild the sampler from them.
    """
    if isinstance(sampler, SwarmSampler):
        for name, known in _swarm_variants().items():
            if known == (type(sampler), sampler.variant):
                return {"name": name, "settings": sampler.settings}
    for name, sampler_class in OPTUNA_SAMPLERS.items():
        if type(sampler) is sampler_class and _is_like(sampler, sampler_class()):
            return {"name": name, "settings": {"seed": optuna_private.seed_of(sampler)}}
    return {"name": type(sampler).__name__, "settings": None}


def _swarm_variants() -> dict[str, tuple[type[SwarmSampler], str]]:
    """The class and variant behind each swarm's name, including those of other packages."""
    added = importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)
    swarms = {entry.name: entry.load() for entry in added} | SWARMS
    return {
        name if variant == "adaptive" else f"{name}-{variant}": (swarm, variant)
        for name, swarm in swarms.items()
        for variant in swarm.variants
    }


def _is_like(given: Any, default: Any) -> bool:
    """Whether a sampler, or a part of one, has the settings of its counterpart in a default one."""
    if default is None and isinstance(given, FunctionType):
        # TPE fills in one of its default functions when it first needs it.
        return given.__module__.startswith("optuna.") and given.__name__.startswith("default_")
    if type(given) is not type(default):
        return isinstance(given, Real) and isinstance(default, Real) and given == default
    if isinstance(default, tuple | list):
        return len(given) == len(default) and all(map(_is_like, given, default, strict=True))
    if callable(default) or not hasattr(default, "__dict__"):
        return bool(given == default)
    # What a sampler gathers as it runs is no setting: random states, search spaces and caches.
    states = optuna_private.random_states(default) if isinstance(default, BaseSampler) else []
    return all(
        _is_like(getattr(given, name, None), part)
        for name, part in vars(default).items()
        if not any(part is state for state in states)
        and not type(part).__module__.startswith("optuna.search_space")
        and "cache" not in name
    )
