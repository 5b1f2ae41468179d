"""Changing the configuration and its secrets, so that a failure leaves the old file whole."""

import os
import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile

from gateway.config.loading import MAX_BYTES
from gateway.model.errors import InputError
from gateway.technician.draft import scalar


def text_of(path: Path) -> str | None:
    """`None` where there is no such file."""
    try:
        if path.stat().st_size > MAX_BYTES or not path.is_file():
            raise InputError(f"{path}: this is no configuration file of up to {MAX_BYTES // 1024} KiB.")
        return path.read_text("utf-8-sig")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: a character cannot be read; save the file as UTF-8.") from None


def write(path: Path, text: str) -> None:
    """A new file is readable by its owner alone; an old one keeps its owner and mode."""
    target = path.resolve()
    try:
        with NamedTemporaryFile("w", encoding="utf-8", dir=target.parent, delete=False) as draft:
            try:
                draft.write(text)
                draft.flush()
                os.fsync(draft.fileno())
                if target.exists():
                    shutil.copymode(target, draft.name)
                    os.chown(draft.name, target.stat().st_uid, target.stat().st_gid)
                Path(draft.name).replace(target)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Leave out --write to print the draft.") from None


def add_secret(path: Path, name: str, value: str) -> None:
    lines, line = (text_of(path) or "").splitlines(), f"{name}: {scalar(value)}"
    if line in lines:
        return
    if any(each.startswith(f"{name}:") for each in lines):
        raise InputError(f"{path} has a '{name}' already; remove that line, or choose another folder with --config.")
    write(path, "\n".join([*lines, line, ""]))
