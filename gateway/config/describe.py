"""The settings model as a tree of plain descriptions, from which the schema, the example and the page are made."""

from dataclasses import dataclass, field, replace
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from msgspec import NODEFAULT, Meta, Struct, structs

from gateway.config.nodes import hints_of
from gateway.config.settings import Config


@dataclass(frozen=True)
class Setting:
    name: str = ""
    type: Any = None
    """The type of one value: of each item, where `container` is set."""
    container: Literal["list", "map"] | None = None
    description: str = ""
    required: bool = False
    optional: bool = False
    default: Any = None
    example: Any = None
    bounds: dict[str, float] = field(default_factory=dict)
    """By JSON Schema's names."""
    choices: tuple[str, ...] = ()
    members: tuple["Setting", ...] = ()


def describe() -> Setting:
    return _unwrap(Config, Setting(description="The configuration of adl-gateway for one home."))


def _unwrap(hint: Any, setting: Setting) -> Setting:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        for meta in arguments[1:]:
            setting = _annotated(setting, meta)
        return _unwrap(arguments[0], setting)
    if origin in (Union, UnionType):
        (present,) = (argument for argument in arguments if argument is not NoneType)
        return _unwrap(present, replace(setting, optional=True))
    if origin is tuple:
        return _unwrap(arguments[0], replace(setting, container="list"))
    if origin is dict:
        return _unwrap(arguments[1], replace(setting, container="map"))
    if origin is Literal or issubclass(hint, Enum):
        return replace(setting, type=str, choices=tuple(map(str, arguments or hint)))
    return replace(setting, type=hint, members=_members(hint) if issubclass(hint, Struct) else ())


def _annotated(setting: Setting, meta: Meta) -> Setting:
    bounds = {"minimum": meta.ge, "exclusiveMinimum": meta.gt, "maximum": meta.le}
    return replace(
        setting,
        description=meta.description or setting.description,
        example=meta.examples[0] if meta.examples else setting.example,
        bounds=setting.bounds | {name: bound for name, bound in bounds.items() if bound is not None},
    )


def _members(section: type[Struct]) -> tuple[Setting, ...]:
    return tuple(
        _unwrap(hints_of(section)[each.name], Setting(each.name, required=each.required, default=_plain(each.default)))
        for each in structs.fields(section)
    )


def _plain(default: object) -> object:
    """A default as one would type it."""
    if default in (NODEFAULT, None, ()) or isinstance(default, Struct):
        return None
    return default if type(default) in (bool, int, float) else str(default)
