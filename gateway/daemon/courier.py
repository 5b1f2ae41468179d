"""Carries the outbox's messages out, each attempt in a thread that waits for a child process."""

import logging
import threading
from contextlib import suppress
from typing import cast

from gateway.alerts import buttons
from gateway.alerts.dispatch import Dispatch, Lane, Parcel
from gateway.alerts.letters import Letter, write
from gateway.config.settings import Config, Recipient
from gateway.daemon.children import ChildError, run_child
from gateway.daemon.host import Host
from gateway.model.errors import InputError

SEND_TIMEOUT_S = 45.0
"""Apprise gives up on a connection after 4 s by itself; this is for a slow Pi, and for what hangs despite that."""
REPORT_TIMEOUT_S = 120.0
MAX_OTHERS_AT_ONCE = 2
"""Each child takes some 50 MiB. Alarms never wait for a free place."""

log = logging.getLogger(__name__)


class Courier:
    """Outlives a reload, so that what is on its way is not sent twice."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._busy: set[Lane] = set()

    def take_up(self) -> None:
        """Call with each new monitor."""
        monitor = self._host.monitor
        self.dispatch = Dispatch(monitor.outbox, monitor.book.open, self._host.now())

    def tick(self, now: float) -> None:
        monitor = self._host.monitor
        uncommitted = () if self._host.keeper.failing else monitor.changes.deliveries
        for parcel in self.dispatch.ready(now, self._busy) if monitor.outbox.waiting else ():
            crowded = not parcel.alarm and sum(not lane.alarm for lane in self._busy) >= MAX_OTHERS_AT_ONCE
            if not crowded and not any(each.id in uncommitted for each in parcel.deliveries):
                letter = write(monitor.config, parcel, buttons.issue(monitor.outbox.state, parcel, now), now)
                threading.Thread(target=self._carry, args=(monitor.config, parcel, letter), daemon=True).start()
                self._busy.add(parcel.lane)

    def _carry(self, config: Config, parcel: Parcel, letter: Letter) -> None:
        failure: str | None = "an internal error"
        try:
            failure = deliver(config, parcel.recipient, letter)
        finally:
            self._host.loop.post(lambda: self._finish(parcel, failure))

    def _finish(self, parcel: Parcel, failure: str | None) -> None:
        self._busy.discard(parcel.lane)
        if failure:
            log.warning("Could not reach %s: %s.", parcel.recipient.name, failure)
            self.dispatch.failed(parcel, self._host.now())
        else:
            self.dispatch.delivered(parcel, self._host.now())
        self._host.commit()


def deliver(config: Config, recipient: Recipient, letter: Letter) -> str | None:
    """One attempt, which blocks. Returns why it failed, or `None`."""
    if letter.month:
        with suppress(ChildError, InputError):  # The text must not depend on the report.
            job = "gateway.daemon.sending:send_with_report"
            return cast(str | None, run_child(job, config, recipient, letter, timeout_s=REPORT_TIMEOUT_S))
        log.error("The report for %s could not be made or sent; sending the text alone.", letter.month)
    try:
        return cast(
            str | None, run_child("gateway.daemon.sending:send", recipient.url, letter, timeout_s=SEND_TIMEOUT_S)
        )
    except ChildError as error:
        return str(error)
