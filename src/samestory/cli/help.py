"""Lays out `--help`. Typer's own layout shows Python types, such as `<bool>` and `<list[str]>`."""

import inspect
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from typer.core import TyperCommand, TyperGroup

_PLACEHOLDERS = {int: "N", float: "NUMBER", Path: "PATH", str: "NAME"}


class _Help:
    def format_help_text(self: Any, ctx: Any, formatter: Any) -> None:
        """An example stays on one line, however long, so that it can be pasted."""
        for paragraph in inspect.cleandoc(self.help or "").split("\n\n"):
            formatter.write_paragraph()
            with formatter.indentation():
                unwrapped = "\b\n" if paragraph.startswith("Example:") else ""
                formatter.write_text(unwrapped + paragraph)

    def format_options(self: Any, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in getattr(self, "commands", {}).items():
            row = name, command.help.partition("\n")[0]
            sections.setdefault(_heading(command, "Commands"), []).append(row)
        for argument in _shown(self, ctx, "argument"):
            sections.setdefault("Arguments", []).append((_name(argument), argument.help))
        for option in _shown(self, ctx, "option"):
            row = _call(self, option), " ".join(_description(option))
            sections.setdefault(_heading(option, "Options"), []).append(row)
        for heading in sorted(sections, key=lambda h: h not in ("Commands", "Arguments")):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])


class Group(_Help, TyperGroup):
    pass


class Command(_Help, TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [
            _name(a) if a.required else f"[{_name(a)}]" for a in _shown(self, ctx, "argument")
        ]
        options = [option for option in _shown(self, ctx, "option") if option.required]
        required = [f"{min(option.opts, key=len)} {_value(self, option)}" for option in options]
        return [*arguments, *required, "[OPTIONS]"]


def _shown(command: Any, ctx: Any, kind: str) -> list[Any]:
    return [p for p in command.get_params(ctx) if p.param_type_name == kind and not p.hidden]


def _heading(item: Any, usual: str) -> str:
    heading = getattr(item, "rich_help_panel", None)
    return heading if isinstance(heading, str) else usual


def _name(argument: Any) -> str:
    return f"{argument.metavar or argument.name.upper()}{'...' if argument.nargs < 0 else ''}"


def _call(command: Any, option: Any) -> str:
    names = " / ".join([", ".join(sorted(option.opts, key=len)), *option.secondary_opts])
    return names if option.is_flag else f"{names} {_value(command, option)}"


def _value(command: Any, option: Any) -> str:
    if option.metavar:
        return str(option.metavar)
    kind = inspect.signature(command.callback).parameters[option.name].annotation
    while inner := get_args(kind):
        if get_origin(kind) is Literal:
            return "|".join(inner)
        kind = inner[0]
    return "|".join(item.value for item in kind) if issubclass(kind, Enum) else _PLACEHOLDERS[kind]


def _description(option: Any) -> Iterator[str]:
    yield option.help
    if option.secondary_opts:
        yield f"Default: {'on' if option.default else 'off'}."
    elif option.default is not None and not option.is_flag:
        yield f"Default: {getattr(option.default, 'value', option.default)}."
