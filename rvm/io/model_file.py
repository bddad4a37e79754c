"""Saving and loading fitted models. Loading runs no code from the file."""

import os
import zipfile
import zlib
from typing import Any

from sklearn.base import BaseEstimator

from rvm.io import version_1, version_2
from rvm.io.archive import read_archive, write_archive
from rvm.io.files import replacing
from rvm.io.fitted import fitted_parts
from rvm.io.schema import SECTIONS, build_model, describe_model
from swarm_checks import InputError

FORMAT, FORMAT_VERSION = "optuna-swarm model", 3

# What reading raises when the zip is broken, or the manifest lacks a key or has a wrong value.
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_WRONG_CONTENT = (LookupError, TypeError, ValueError, AttributeError)


def save_model(model: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to `path`. A file that is there is replaced whole, or not at all.

    `model` is an RVR, RVC or PoissonRVR with a named kernel, a model from
    `RVMObjective.fit_best`, or a fitted search whose `best_estimator_` is one of those.
    """
    sections = describe_model(*fitted_parts(model))
    with replacing(path) as file:
        write_archive({"format": FORMAT, "format_version": FORMAT_VERSION, **sections}, file)


def load_model(path: str | os.PathLike[str]) -> Any:
    """Return the fitted estimator that this or an earlier release's `save_model` wrote."""
    with open(path, "rb") as file:
        try:
            sections = read_archive(file)
            name, version = sections.pop("format"), sections.pop("format_version")
            if name != FORMAT or version < 1:
                raise ValueError(f"The format is {name!r}, version {version}.")
            if version == 1:
                sections = version_1.migrate(sections)
            if version <= 2:
                sections = version_2.migrate(sections)
            # A section that we do not know may change the predictions, so it cannot be skipped.
            unknown = sorted(sections.keys() - SECTIONS)
            if version <= FORMAT_VERSION and not unknown:
                return build_model(sections)
        except (*_BROKEN_ZIP, *_WRONG_CONTENT) as error:
            raise InputError(f"{os.fspath(path)} is damaged, or is not a model file.") from error
    if version > FORMAT_VERSION:
        problem = f"format version {version}, but this optuna-swarm reads up to {FORMAT_VERSION}"
    else:
        problem = f"a section {unknown[0]!r} that this optuna-swarm does not know"
    raise InputError(f"{os.fspath(path)} has {problem}. Upgrade optuna-swarm.")
