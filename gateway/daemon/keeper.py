"""Keeps the store usable, and the monitor going when it is not: a full disk, a damaged file."""

import logging
import sqlite3
import time

from sqlalchemy.exc import DBAPIError

from gateway.config.settings import Config
from gateway.daemon.children import ChildError, run_child
from gateway.model.changes import Changes
from gateway.model.findings import AlertKind, Finding, phrase
from gateway.store.backup_files import all_backups
from gateway.store.database import DATABASE, DamagedError, connect, create, is_damage, revision_of
from gateway.store.schema import REVISION
from gateway.store.writer import Store

RETRY_S = 10
MIGRATION_TIMEOUT_S = 600
HELD_EVENTS, HELD_OTHERS = 20_000, 500
"""What is held in memory while nothing can be written: some seven weeks of a busy flat."""
STORE_ERRORS = (DBAPIError, sqlite3.Error)

log = logging.getLogger(__name__)


class Keeper:
    def __init__(self, config: Config) -> None:
        """Raises what `is_damage` recognises, if the file is damaged."""
        self.failing = False
        self._path = config.data_dir / DATABASE
        self._retry_at = 0.0
        try:
            if (revision := revision_of(self._path)) is None:
                # Starting empty would go unnoticed, and within a week would rotate the good backups away.
                if all_backups(config):
                    raise DamagedError
                create(self._path)
            elif revision != REVISION:
                run_child("gateway.store.migrate:migrate", self._path, timeout_s=MIGRATION_TIMEOUT_S)
            self.store = Store(connect(self._path))
        except STORE_ERRORS as error:
            if is_damage(error):
                raise
            self.store, self.failing = Store(connect(self._path, read_only=True, immutable=True)), True

    @property
    def findings(self) -> list[Finding]:
        text, all_clear = [phrase("alerts.cannot_store")], phrase("alerts.stores_again")
        return [Finding(kind=AlertKind.DEVICE_FAULT, key="store", text=text, all_clear=all_clear)] * self.failing

    def commit(self, changes: Changes) -> None:
        """Raises `DamagedError` alone. After any other failure `changes` stays, within bounds, for the next try."""
        if not self.failing or time.monotonic() >= self._retry_at:
            try:
                if self.failing:
                    self.store.reconnect(connect(self._path))
                self.store.commit(changes)
            except STORE_ERRORS as error:
                if is_damage(error):
                    raise DamagedError from error
                log.error("Cannot write to %s: %s. Watching goes on.", self._path, getattr(error, "orig", error))
                self.failing, self._retry_at = True, time.monotonic() + RETRY_S
            else:
                self.failing = False
        if self.failing:
            _trim(changes)

    def reopen(self) -> None:
        self.store.reconnect(connect(self._path))


def recover(config: Config, now: float) -> Finding:
    """Replace a damaged database, and return what the technician is to hear."""
    log.error("The database is damaged; setting it aside.")
    try:
        made = run_child("gateway.store.backups:recover", config, now, timeout_s=MIGRATION_TIMEOUT_S)
    except ChildError as error:
        raise OSError(f"The damaged database could not be replaced: {error}.") from None
    text = phrase("alerts.started_afresh") if made is None else phrase("alerts.restored", time=made)
    return Finding(kind=AlertKind.DEVICE_FAULT, key=f"damaged:{now:.0f}", text=[text], since=made)


def _trim(changes: Changes) -> None:
    del changes.events[:-HELD_EVENTS]
    for held in (changes.periods, changes.answers, changes.days, changes.months):
        del held[:-HELD_OTHERS]
    for queue in (changes.alerts, changes.deliveries, changes.publications):
        for key in list(queue)[:-HELD_OTHERS] if len(queue) > HELD_OTHERS else ():
            del queue[key]
