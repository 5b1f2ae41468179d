"""The JSON Schema, with which an editor completes and checks the configuration."""

import json
from datetime import date
from typing import Any

from gateway.config.describe import Setting, describe
from gateway.model.time import Hours, Month, TimeOfDay

_CLOCK = r"([01]?\d|2[0-3]):[0-5]\d"
_TYPES: dict[object, dict[str, Any]] = {
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    date: {"type": "string", "format": "date"},
    TimeOfDay: {"type": "string", "pattern": f"^{_CLOCK}$"},
    Hours: {"type": "string", "pattern": f"^{_CLOCK} *[-–] *{_CLOCK}$"},
    Month: {"type": "string", "pattern": r"^[12]\d{3}-(0[1-9]|1[0-2])$"},
}
_TEXT = {"type": ["string", "number"]}  # An editor takes `2` and `0x1A2B` for numbers; the gateway keeps them as typed.


def schema_text() -> str:
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "adl-gateway", **_setting(describe())}
    return json.dumps(schema, indent=2) + "\n"


def _setting(setting: Setting) -> dict[str, Any]:
    schema = _value(setting)
    if setting.container == "list":
        schema = {"type": "array", "items": schema}
    elif setting.container == "map":
        schema = {"type": "object", "additionalProperties": schema}
    if not setting.required and setting.name and (setting.container or setting.members):
        schema["type"] = [schema["type"], "null"]  # a heading whose lines are all commented out
    notes = {"default": setting.default, "examples": None if setting.example is None else [setting.example]}
    return {"description": setting.description, **schema, **{k: note for k, note in notes.items() if note is not None}}


def _value(setting: Setting) -> dict[str, Any]:
    if setting.members:
        return {
            "type": "object",
            "properties": {member.name: _setting(member) for member in setting.members},
            "required": [member.name for member in setting.members if member.required],
            "additionalProperties": False,
        }
    if setting.choices:
        return {"enum": list(setting.choices)}
    return _TYPES.get(setting.type, _TEXT) | setting.bounds
