"""Write the JSON Schema, the commented example and the reference page from the settings model.

Run it after changing gateway/config/settings.py: python tools/write_config_docs.py
"""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from gateway.config.checks import MAX_DEVICES
from gateway.config.describe import Setting, describe
from gateway.config.example import as_yaml, example_text
from gateway.config.loading import MAX_BYTES
from gateway.config.nodes import MAX_ENTRIES
from gateway.config.schema import schema_text
from gateway.config.settings import Secret
from gateway.model.time import Hours, Month, TimeOfDay

ROOT = Path(__file__).parent.parent
TYPE_NAMES = {
    str: "text",
    Secret: "secret text",
    Path: "path",
    bool: "`true`, `false`",
    int: "whole number",
    float: "number",
    date: "date",
    ZoneInfo: "time zone",
    TimeOfDay: "time of day",
    Hours: "two times of day",
    Month: "month",
}
BOUND_WORDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to"}
INTRODUCTION = f"""\
<!-- Written by tools/write_config_docs.py from gateway/config/settings.py. Edit those, not this page. -->
# Configuration

One YAML file describes one home. Only `home` and `devices` are required. `adl-gateway discover` drafts the devices, and
`adl-gateway check --config FILE` lists every error with its line.

[config/home.example.yaml](../config/home.example.yaml) is a commented start (`adl-gateway schema --example`).
[config/home.schema.json](../config/home.schema.json) (`adl-gateway schema`) lets an editor complete and check the
file; in one that uses yaml-language-server, add `!secret scalar` to `yaml.customTags`.

## How the file is read

- The setting decides how its value is read, so `on`, `0x1A2B` and `07:30` stay what was typed, with or without quotes.
- Put a value in single quotes if it begins with a symbol or holds ` #`, `: ` or, between braces, a comma.
- An unknown key, a repeated key and a tab as indentation are errors. Anchors, aliases and `<<` work.
- `!secret NAME` takes a value from `secrets.yaml` in the same folder, which holds lines of `NAME: 'value'`. Errors
  never show a password or a recipient's URL.
- A relative path starts from the file's folder.
- The limits are {MAX_BYTES // 1024} KiB, {MAX_ENTRIES:,} settings and {MAX_DEVICES} devices.

[Rules](rules.md) explains when each plain rule alerts.
"""


def files() -> dict[str, str]:
    return {
        "config/home.schema.json": schema_text(),
        "config/home.example.yaml": example_text(),
        "docs/configuration.md": "\n".join([INTRODUCTION, *_sections(describe(), "")]),
    }


def _sections(section: Setting, path: str) -> Iterator[str]:
    each = {"list": " A list; each entry has:", "map": " Under each key:", None: ""}[section.container]
    yield f"## `{path}`\n\n{section.description}{each}\n" if path else "## Top level\n"
    yield "| Setting | Value | Default | Meaning |\n|---|---|---|---|"
    yield from (_row(member) for member in section.members if not member.members)
    yield ""
    for member in section.members:
        if member.members:
            yield from _sections(member, f"{path}.{member.name}".lstrip("."))


def _row(setting: Setting) -> str:
    value = ", ".join(f"`{choice}`" for choice in setting.choices) or TYPE_NAMES[setting.type]
    value = {"list": f"list, each a {value}", "map": f"for each name: {value}", None: value}[setting.container]
    value += "".join(f" {BOUND_WORDS[name]} {bound:g}" for name, bound in setting.bounds.items())
    default = "required" if setting.required else "" if setting.default is None else f"`{as_yaml(setting.default)}`"
    example = "" if setting.example is None else f" Example: `{as_yaml(setting.example)}`"
    return f"| `{setting.name}` | {value} | {default} | {setting.description}{example} |"


if __name__ == "__main__":
    for name, text in files().items():
        (ROOT / name).write_text(text, "utf-8")
