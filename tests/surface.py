"""The public surface as plain data, to compare with that of a release."""

import dataclasses
import inspect

import typer.main

import wekalr
from wekalr.cli.app import app


def parameters(function):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def _members(name, kind):
    """What a class defines in wekalr itself, and not what it inherits from scikit-learn."""
    for member, value in inspect.getmembers(kind):
        home = getattr(getattr(value, "fget", value), "__module__", None) or ""
        if not member.startswith("_") and home.startswith("wekalr"):
            yield f"{name}.{member}", parameters(value) if inspect.isfunction(value) else []


def signatures():
    found = {name: getattr(wekalr, name) for name in wekalr.__all__}
    for name, module in list(found.items()):
        if inspect.ismodule(module):
            found |= {f"{name}.{inner}": getattr(module, inner) for inner in module.__all__}
    listed = {}
    for name, value in found.items():
        has_own = not inspect.isclass(value) or inspect.isfunction(value.__init__)
        listed[name] = parameters(value) if callable(value) and has_own else []
        if inspect.isclass(value):
            listed |= dict(_members(name, value))
        elif callable(value):
            result = inspect.signature(value).return_annotation
            if dataclasses.is_dataclass(result):
                listed |= {f"{name}().{field.name}": [] for field in dataclasses.fields(result)}
    return listed


def flags():
    """For each command, each spelling of a flag or place of an argument, and how it behaves."""
    root = typer.main.get_command(app)
    listed = {}
    for name, command in {"": root, **root.commands}.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        listed[name] = {
            spelling: {
                "required": p.required,
                "takes_value": not getattr(p, "is_flag", False),
                "default": p.default,
            }
            for p in command.params
            for spelling in ([f"argument {arguments.index(p) + 1}"] if p in arguments else p.opts)
        }
    return listed
