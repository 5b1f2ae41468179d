"""The commented example: it loads as it stands, and shows every setting."""

import math
from collections.abc import Iterator
from textwrap import wrap

import yaml

from gateway.config.describe import Setting, describe

_INTRODUCTION = """\
# yaml-language-server: $schema=home.schema.json
## The configuration of adl-gateway for one home. Only `home` and `devices` are required.
## Lines with ## explain. To use a setting, remove the single # before it and before its heading.
## `!secret NAME` takes a value from secrets.yaml beside this file. Test with: adl-gateway check --config FILE
"""
_WIDTH = 116


def example_text() -> str:
    return "\n".join([_INTRODUCTION, *("\n".join(_lines(each, "", True)) + "\n" for each in describe().members)])


def as_yaml(value: object) -> str:
    if isinstance(value, str) and value.startswith("!secret "):
        return value
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf).strip()[1:-1]


def _lines(setting: Setting, indent: str, in_force: bool) -> Iterator[str]:
    in_force = in_force and setting.required
    start = indent if in_force else f"{indent}# "
    yield from _comment(_explanation(setting), indent)
    if not setting.members:
        yield f"{start}{setting.name}: {as_yaml(_shown(setting))}"
    elif not setting.container:
        yield f"{start}{setting.name}:"
        for member in setting.members:
            yield from _lines(member, f"{indent}  ", in_force)
    else:
        for member in setting.members:
            default = "" if member.default is None else f" Default: {as_yaml(member.default)}."
            yield from _comment(f"  {member.name}: {_explanation(member)}{default}", indent, hanging="      ")
        yield f"{start}{setting.name}:"
        yield from (f"  {start}{entry}" for entry in _entries(setting))


def _entries(setting: Setting) -> list[str]:
    if setting.container == "map":
        return [f"{key}: {as_yaml(entry)}" for key, entry in setting.example.items()]
    least = {member.name: _shown(member) for member in setting.members if member.required}
    return [f"- {as_yaml(entry)}" for entry in setting.example or [least]]


def _shown(setting: Setting) -> object:
    return setting.example if setting.default is None else setting.default


def _explanation(setting: Setting) -> str:
    return setting.description + (f" One of: {', '.join(setting.choices)}." if setting.choices else "")


def _comment(text: str, indent: str, hanging: str = "") -> list[str]:
    return wrap(text, _WIDTH, initial_indent=f"{indent}## ", subsequent_indent=f"{indent}## {hanging}")
