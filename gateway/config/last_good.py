"""A copy of the last configuration that worked, so that a bad edit and a reboot do not end the watch."""

import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from gateway.config.loading import SECRETS_FILE, load_config, parse_config
from gateway.config.settings import Config
from gateway.model.errors import InputError

CONFIG_FILE = "home.yaml"
FOLDER, _ORIGIN = "last-good", "origin"
_DEFAULT_DATA_DIR: Path = next(field.default for field in structs.fields(Config) if field.name == "data_dir")


class InForce(Struct, frozen=True):
    config: Config
    files: dict[str, bytes]
    """The configuration and its secrets, as they were read."""
    errors: str | None = None
    """Why the file itself is not in force."""


def read_file(path: Path) -> InForce:
    return InForce(load_config(path), _contents(path, path.with_name(SECRETS_FILE)))


def in_force(path: Path) -> InForce:
    """The file or, where it has errors, the last good one that the daemon ran from this same path."""
    try:
        return read_file(path)
    except InputError as error:
        for folder in (_named_data_dir(path) / FOLDER, _DEFAULT_DATA_DIR / FOLDER):
            with suppress(OSError, InputError, KeyError):
                if (folder / _ORIGIN).read_text() == str(path.absolute()):
                    files = _contents(folder / CONFIG_FILE, folder / SECRETS_FILE)
                    return InForce(parse_config(files[CONFIG_FILE], path, folder / SECRETS_FILE), files, str(error))
        raise


def keep(good: InForce, path: Path) -> None:
    folder = good.config.data_dir / FOLDER
    folder.mkdir(exist_ok=True)
    for name, content in {**good.files, _ORIGIN: bytes(path.absolute())}.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != content:
            (folder / "new").write_bytes(content)
            (folder / "new").replace(folder / name)


def _contents(config: Path, secrets: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in ((CONFIG_FILE, config), (SECRETS_FILE, secrets)) if path.exists()}


def _named_data_dir(path: Path) -> Path:
    """The file may not even be YAML any more, so the one line is looked for by itself."""
    with suppress(OSError):
        if found := re.search(r"""^data_dir:\s*["']?([^"'#\r\n]+)""", path.read_text(errors="replace"), re.MULTILINE):
            return path.absolute().parent / Path(found[1].strip()).expanduser()
    return _DEFAULT_DATA_DIR
