"""Moving values between a section's keys and an object's attributes.

`names` maps a key in the file to the attribute that holds its value. Writing and reading use the
same table, so they cannot disagree.
"""

from collections.abc import Mapping
from typing import Any

from rvm.io.archive import Section


def as_keys(source: object, names: Mapping[str, str]) -> Section:
    return {key: getattr(source, attribute) for key, attribute in names.items()}


def as_attributes(section: Section, names: Mapping[str, str]) -> dict[str, Any]:
    return {attribute: section[key] for key, attribute in names.items()}


def set_attributes(target: object, section: Section, names: Mapping[str, str]) -> None:
    for attribute, value in as_attributes(section, names).items():
        setattr(target, attribute, value)
