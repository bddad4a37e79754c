"""Options from Python's keywords, and back to the words that would repeat a run."""

import dataclasses
import math
import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any, get_args

from optuna_swarm import hide_password
from studies.options import LIMITS, RANGE, SearchOptions, TuneOptions
from swarm_checks import InputError, whole_number


def from_keywords[Options: SearchOptions](
    kind: type[Options], data: Any, keywords: Mapping[str, Any]
) -> Options:
    """Check and convert the values, as the command line does with what is typed."""
    declared = {field.name: field.type for field in dataclasses.fields(kind)}
    if unknown := [name for name in keywords if name not in declared]:
        raise TypeError(f"There is no option {unknown[0]!r}. They are: {', '.join(declared)}.")
    given = {
        name: _convert(name, value, declared[name])
        for name, value in keywords.items()
        if value is not None
    }
    if keywords.get("target_range", "auto") is None:  # no limits, as on the estimators
        given["target_range"] = "none"
    is_path = isinstance(data, str | os.PathLike)
    return kind(**{"data": Path(data) if is_path else data, "out": None, **given})


def as_command(name: str, options: SearchOptions) -> str:
    """The command for these options or, if the table came from Python, the call."""
    given = {
        field.name: value
        for field in dataclasses.fields(options)
        if field.name != "data"
        and (value := getattr(options, field.name)) not in (None, field.default)
    }
    if not (isinstance(options.data, Path) and options.out):
        given |= {"out": os.fspath(options.out)} if options.out else {}
        keywords = ", ".join(hide_password(f"{key}={value!r}") for key, value in given.items())
        return f"studies.{name}(table, {keywords})"
    words = ["optuna-swarm", name, os.fspath(options.data)]
    for key, value in given.items():
        for entry in value if isinstance(value, list) else [value]:
            flag = f"--{'no-' * (entry is False)}{key.replace('_', '-')}"
            words += [flag] if isinstance(entry, bool) else [flag, str(entry)]
    return join_command(words)


def repeating_commands(options: TuneOptions, record: Mapping[str, Any], n_trials: int) -> str:
    """The commands that give a study's trials afresh: a line for each sampler in its record.

    They state what a resume takes from the folder, and count trials in place of a time or a rule.
    """
    lines, stages = [], [*record.get("earlier_samplers", []), record["sampler"]]
    for stage in stages:
        settings = stage["settings"] or {}
        given = dataclasses.replace(
            options,
            sampler=stage["name"],
            trials=stage.get("until_trial", n_trials),
            population=settings.get("population_size"),
            generations=settings.get("n_generations"),
            timeout=None,
            patience=None,
            stop_at=None,
        )
        lines.append(as_command("tune", given))
    return "\n".join(lines)


def join_command(words: list[str]) -> str:
    """Quote the words as this system's shell needs them, and hide any password."""
    words = [hide_password(word) for word in words]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _convert(name: str, value: Any, annotation: Any) -> Any:
    declared, option = get_args(annotation)
    kinds = (declared, *get_args(declared))
    several = isinstance(value, Iterable) and not isinstance(value, str)
    texts = [str(entry) for entry in (value if several else [value])]
    if list[str] in kinds:
        return texts
    if Path in kinds:
        return Path(value)
    if str in kinds:
        return (":" if option.metavar in (RANGE, LIMITS) else ",").join(texts)
    if bool in kinds:
        if value not in (True, False):
            raise InputError(f"{name} must be True or False, not {value!r}.")
        return bool(value)
    least = -math.inf if option.min is None else option.min
    most = math.inf if option.max is None else option.max
    if int in kinds:
        value = whole_number(name, value, option.min)
    if not (isinstance(value, Real) and least <= float(value) <= most):
        raise InputError(f"{name} must be a number from {least} to {most}, not {value!r}.")
    return value if int in kinds else float(value)
