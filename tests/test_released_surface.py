"""A program written against a release keeps working."""

import json

import surface
from support import FIXTURES


def released(name):
    return json.loads((FIXTURES / f"v1-{name}.json").read_text())


def test_every_released_signature_still_takes_the_same_calls():
    now = surface.signatures()
    for name, before in released("signatures").items():
        assert name in now
        by_position = [p for p in before if p[1] == "POSITIONAL_OR_KEYWORD"]
        assert now[name][: len(by_position)] == by_position, name
        assert [p for p in before if p not in now[name]] == [], name
        added = [p for p in now[name] if p not in before]
        assert all(default is not None for *_, default in added), name


def test_every_released_flag_is_still_there():
    now = surface.flags()
    for command, before in released("flags").items():
        assert {flag: now[command].get(flag) for flag in before} == before, command
        assert not [
            flag for flag, how in now[command].items() if how["required"] and flag not in before
        ]
