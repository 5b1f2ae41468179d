"""Backups: one zip file with a checked copy of the database and the configuration that was in force."""

import os
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from sqlalchemy.exc import DBAPIError

from gateway.config.settings import Config
from gateway.model.changes import Changes
from gateway.model.errors import InputError
from gateway.store.backup_files import STAMP, all_backups, backup_folder, backups_in, made_at
from gateway.store.database import DATABASE, DamagedError, connect, files_of, is_damage
from gateway.store.migrate import migrate
from gateway.store.schema import deliveries, publications
from gateway.store.writer import Store

_OUTDATED_STATE = ("silence", "long_stay", "rules", "delivered")


def make_backup(config: Config, settings: dict[str, bytes], now: float, folder: Path | None = None) -> Path:
    """Only the configured folder is rotated. Its parent must exist, since a missing one is an unplugged drive."""
    into = folder or backup_folder(config)
    into.mkdir(mode=0o700, exist_ok=True)
    target = into / f"adl-gateway-{config.home.name}-{datetime.fromtimestamp(now, UTC):{STAMP}}.zip"
    for leftover in into.glob(f".partial-{config.home.name}.*"):
        shutil.rmtree(leftover, ignore_errors=True)
    with TemporaryDirectory(prefix=f".partial-{config.home.name}.", dir=into) as scratch:
        copy, archive = _checked_copy(config.data_dir / DATABASE), Path(scratch, target.name)
        with archive.open("wb") as file:
            os.fchmod(file.fileno(), 0o600)
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=6) as packed:
                packed.writestr(DATABASE, copy)
                for name, content in settings.items():
                    packed.writestr(name, content)
            file.flush()
            os.fsync(file.fileno())
        archive.replace(target)
    if folder is None:
        older = [path for path in backups_in(into, config.home.name) if path != target]
        for path in older[: max(0, len(older) + 1 - config.backup.keep)]:
            path.unlink()
    return target


def settings_in(backup: Path, names: Iterable[str]) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(backup) as packed:
            return {name: packed.read(name) for name in names if name in packed.namelist()}
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{backup}: not a sound backup: {error}.") from None


def restore(backup: Path, data_dir: Path, now: float) -> Path | None:
    """Replace the database only once the copy has proved sound. Returns where the former one was put."""
    with TemporaryDirectory(prefix=".partial-restore.", dir=data_dir) as scratch:
        try:
            with zipfile.ZipFile(backup) as packed:
                unpacked = Path(packed.extract(DATABASE, scratch))
            (copy := Path(scratch, "checked.db")).write_bytes(_checked_copy(unpacked))
            migrate(copy)
            _drop_unfinished(copy, now)
        except (FileNotFoundError, zipfile.BadZipFile, zlib.error, KeyError, DamagedError) as error:
            raise InputError(f"{backup}: not a sound backup: {error}.") from None
        former = set_aside(data_dir, now)
        copy.replace(data_dir / DATABASE)
    return former


def recover(config: Config, now: float) -> float | None:
    """Set a damaged database aside and take up the latest sound backup. Returns when that was made."""
    for backup in all_backups(config)[::-1]:
        try:
            restore(backup, config.data_dir, now)
        except InputError:
            continue
        return made_at(backup)
    set_aside(config.data_dir, now)
    migrate(config.data_dir / DATABASE)
    return None


def set_aside(data_dir: Path, now: float) -> Path | None:
    """The first and the latest two are kept: a failing card must not fill itself."""
    present = [path for path in files_of(data_dir) if path.exists()]
    if not present:
        return None
    for old in sorted(data_dir.glob("set-aside-*"))[1:-1]:
        shutil.rmtree(old)
    folder = data_dir / f"set-aside-{datetime.fromtimestamp(now, UTC):{STAMP}}"
    folder.mkdir(exist_ok=True)
    for path in present:
        path.replace(folder / path.name)
    return folder


def _checked_copy(source: Path) -> bytes:
    """Made in memory, which spares the SD card a second copy each night."""
    try:
        with connect(source, read_only=True) as connection, closing(sqlite3.connect(":memory:")) as copy:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok":
                connection.connection.backup(copy)
                copy.executescript("PRAGMA temp_store = MEMORY; VACUUM")  # Leaves no trace of what was deleted.
                return copy.serialize()
    except (DBAPIError, sqlite3.Error) as error:
        if not is_damage(error):
            raise
    raise DamagedError("the database is damaged")


def _drop_unfinished(path: Path, now: float) -> None:
    """What was under way when the backup was made may be over: an absence must not lift the watch again."""
    with closing(Store(connect(path))) as store, store.writing():
        lapsed = store.open_alerts()
        for alert in lapsed:
            alert.closed, alert.next_step = now, None
        ended = [replace(each, end=max(each.start, now)) for each in store.periods(now)]
        store.write(Changes(alerts={alert.id: alert for alert in lapsed}, periods=ended))
        store.forget_state(_OUTDATED_STATE)
        for queue in (deliveries, publications):
            store.connection.execute(queue.delete())
