"""Checking a table of a study file against the struct that describes it."""

import re
from typing import Any, TypeVar

import msgspec

from wekalr.errors import SettingError

S = TypeVar("S", bound=msgspec.Struct)
T = TypeVar("T")


class Strict(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    pass


class BadKey(SettingError):
    """A key is unknown, or has a wrong value. Its name helps to find the line."""

    def __init__(self, message: str, key: str) -> None:
        super().__init__(message)
        self.key = key


def checked(table: Any, kind: type[S], where: str) -> S:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        if unknown := re.fullmatch("Object contains unknown field `(.*)`", cause):
            known = ", ".join(kind.__struct_fields__)
            raise BadKey(
                f"unknown key {unknown[1]!r} in {where}; it takes {known}", unknown[1]
            ) from None
        key = re.split(r"\W", place)[0]
        cause = cause.replace("`object", "`table").replace(" | null", "").replace("`", "")
        raise BadKey(
            f"{f'{key} in ' if key else ''}{where}: {cause[0].lower()}{cause[1:]}", key
        ) from None


def as_list(value: T | list[T]) -> list[T]:
    return value if isinstance(value, list) else [value]
