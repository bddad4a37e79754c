"""The container of a model file: a zip of NumPy arrays and one JSON manifest, without pickle.

In memory a manifest is a tree of dictionaries and lists that may hold arrays. On disk each array
is a member of the zip, and `{"array": member}` stands in its place in the JSON.
"""

import json
from typing import Any, BinaryIO

import numpy as np

from swarm_checks import InputError

Section = dict[str, Any]  # a JSON object of the manifest, with its arrays in place


def write_archive(manifest: Section, file: BinaryIO) -> None:
    members: dict[str, Any] = {}

    def as_json(value: Any, path: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            return {key: as_json(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, np.ndarray) and value.dtype != object:
            members[".".join(path)] = value
            return {"array": ".".join(path)}
        if isinstance(value, list | tuple | np.ndarray):  # an array of objects would need pickle
            return [as_json(item, (*path, str(i))) for i, item in enumerate(value)]
        plain = value.item() if isinstance(value, np.generic) else value
        if plain is None or isinstance(plain, str | int | float):
            return plain
        raise InputError(
            f"The model cannot be saved: {'.'.join(path)} is a {type(value).__name__}, and a "
            "model file holds only numbers and text."
        )

    text = json.dumps(as_json(manifest, ()))
    members["manifest"] = np.frombuffer(text.encode(), dtype=np.uint8)
    np.savez_compressed(file, allow_pickle=False, **members)


def read_archive(file: BinaryIO) -> Section:
    members = np.lib.npyio.NpzFile(file, allow_pickle=False)

    def with_array(section: Section) -> Any:
        return members[section["array"]] if section.keys() == {"array"} else section

    return dict(json.loads(members["manifest"].tobytes(), object_hook=with_array))
