"""Connections to the SQLite file, and the lock that makes its holder the one writer."""

import fcntl
import os
import sqlite3
from pathlib import Path
from typing import IO

from sqlalchemy import Connection, NullPool, create_engine, event, text
from sqlalchemy.exc import DBAPIError

from gateway.model.errors import InputError
from gateway.store import schema

DATABASE = "gateway.db"
PAGE_BYTES = 2048
"""A commit writes whole pages to the SD card; this is the smallest that holds the packed state of a usual flat."""


class DamagedError(Exception):
    """The database fails SQLite's check."""


def files_of(data_dir: Path) -> list[Path]:
    return [data_dir / f"{DATABASE}{suffix}" for suffix in ("-wal", "-shm", "")]


def connect(path: Path | None, read_only: bool = False, immutable: bool = False) -> Connection:
    """With no path, an empty database in memory. `immutable` reads even where a full disk has no room for a lock."""

    def open_file() -> sqlite3.Connection:
        options = f"mode={'ro' if read_only else 'rwc'}&immutable={immutable:d}"
        uri = f"{path.absolute().as_uri()}?{options}" if path else ":memory:"
        raw = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=10)
        try:
            raw.execute("PRAGMA cache_size = -256")
            if not read_only:
                for setting in (f"page_size = {PAGE_BYTES}", "journal_mode = WAL", "synchronous = FULL"):
                    raw.execute(f"PRAGMA {setting}")
                raw.execute("PRAGMA journal_size_limit = 4000000")
        except sqlite3.Error:
            raw.close()
            raise
        return raw

    engine = create_engine("sqlite://", creator=open_file, poolclass=NullPool, hide_parameters=True)
    # Left to itself, sqlite3 would keep schema changes and reads outside the transaction.
    event.listen(engine, "begin", lambda connection: connection.connection.driver_connection.execute("BEGIN"))
    return engine.connect()


def revision_of(path: Path) -> str | None:
    """That of the file's schema; `None` where there is no file, or an empty one."""
    if not path.exists():
        return None
    with connect(path, read_only=True) as connection:
        if not connection.scalar(text("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'")):
            return None
        return str(connection.scalar(text("SELECT version_num FROM alembic_version")))


def create(path: Path) -> None:
    """A new database needs no migration, which saves a first start the time that Alembic takes to load."""
    with connect(path) as connection, connection.begin():
        schema.metadata.create_all(connection)
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
        connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": schema.REVISION})


def is_current(path: Path) -> bool:
    return revision_of(path) == schema.REVISION


def is_damage(error: BaseException) -> bool:
    if isinstance(error, DamagedError):
        return True
    cause = error.orig if isinstance(error, DBAPIError) else error
    return getattr(cause, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def take_lock(data_dir: Path) -> IO[str] | None:
    """Become the one writer until the returned file is closed; `None` if another process is."""
    os.umask(0o077)
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        lock = (data_dir / "lock").open("a")
    except OSError as error:
        raise InputError(
            f"data_dir: cannot write to {data_dir}: {error.strerror}. Run this as its owner, or set 'data_dir'."
        ) from None
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock
