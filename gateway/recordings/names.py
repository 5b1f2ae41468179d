"""Which configured device a name in a recording means."""

import logging
import unicodedata
from collections.abc import Iterable

from gateway.config.nodes import suggestion
from gateway.config.settings import Config
from gateway.model.errors import InputError
from gateway.model.rooms import plain_name
from gateway.recordings.columns import Columns
from gateway.recordings.options import ReadOptions
from gateway.recordings.table import RowError, quoted

log = logging.getLogger(__name__)
_LISTED = 8


def as_text(key: str) -> str:
    """A key as a cell that no spreadsheet takes for a formula."""
    return f"'{key}" if key.startswith(("=", "+", "-", "@", "'")) else key


def loose(name: str) -> str:
    """A name without regard to letter case, spacing, or how its accents are encoded."""
    return plain_name(unicodedata.normalize("NFKC", name))


def given_names(config: Config, options: ReadOptions) -> dict[str, str]:
    for name, key in options.device_names.items():
        if key not in config.devices:
            raise InputError(f"--map {name}={key}: there is no device '{key}'.{suggestion(key, config.devices)}")
    return {loose(name): key for name, key in options.device_names.items()}


def device_keys(columns: Columns, config: Config, options: ReadOptions) -> dict[str, str]:
    """The key for each name in the file, but for those that are to be skipped."""
    given = given_names(config, options)
    exact = {key: key for key in config.devices} | {as_text(key): key for key in config.devices}
    keys, unknown = {}, []
    for name in dict.fromkeys(columns.names):
        plain = loose(name)
        alike = [key for key in config.devices if loose(key) == plain]
        if key := given.get(plain) or exact.get(name) or (alike[0] if len(alike) == 1 else None):
            keys[name] = key
        elif options.skip_unknown:
            unknown.append(name)
        else:
            raise RowError(columns.lines[columns.names.index(name)], _unknown_device(name, config))
    warn_left_out(unknown)
    return keys


def warn_left_out(names: list[str]) -> None:
    if names:
        log.warning("Left out, as no device fits: %s. To read one, give --map NAME=DEVICE.", listed(names))


def listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(map(quoted, names[:_LISTED])) + (f" and {len(names) - _LISTED} more" if names[_LISTED:] else "")


def _unknown_device(name: str, config: Config) -> str:
    if not name:
        return "the device is missing."
    if "\N{REPLACEMENT CHARACTER}" in name:
        return f"{quoted(name)} has a character that cannot be read; save the file as UTF-8."
    return (
        f"there is no device {quoted(name)} in the configuration.{suggestion(name[:100], config.devices)} "
        "Give --map NAME=DEVICE to read it as another, or --skip-unknown to leave it out."
    )
