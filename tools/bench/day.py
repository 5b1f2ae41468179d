"""A whole day of the real daemon in about a minute, by skipping the time in which it would sleep.

Both its clocks skip, so each timer fires as often as on a real day, and each message still goes through the broker.
"""

import json
import os
import pickle
import select
import subprocess
import sys
import time
from collections import deque
from heapq import merge
from pathlib import Path

from gateway.cli import main
from gateway.daemon import children, schedule
from gateway.daemon.loop import Loop
from gateway.demo.messages import messages_for, report
from gateway.demo.resident import DEVICES
from gateway.model.events import EventKind
from gateway.model.time import DAY, MINUTE
from tools.bench.meters import ChildPeaks, written_mb
from tools.bench.past import events_between, import_days
from tools.bench.rig import publisher

HISTORY_DAYS = 90
LEAD_S = 10 * MINUTE
"""The start, and the first backup, come before the measured day."""
TELEMETRY_S = MINUTE
WRITEBACK_S = 30
"""Linux writes a mapped file this long after it became dirty (vm.dirty_expire_centisecs)."""


def real_day(gateway, write_back=True):
    import_days(gateway, HISTORY_DAYS)
    began, stored = time.time() + LEAD_S, gateway.stored()
    events = events_between(began, began + DAY - LEAD_S)
    plugs = [key for key, device in DEVICES.items() if device["kind"] == "plug"]
    messages = list(merge(messages_for(events), *(_telemetry(key, events, began) for key in plugs), key=_time_of))
    script = gateway.folder / "script"
    script.write_bytes(pickle.dumps((messages, began, gateway.broker.port, gateway.database, write_back)))
    command = [sys.executable, "-m", __name__, script, "run", "--config", gateway.config]
    gateway.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    with ChildPeaks(gateway.process.pid) as peaks:
        figures = json.loads(gateway.process.communicate()[0])
    assert {"analyse_night", "back_up", "send"} <= set(peaks.mib), peaks.mib
    return {
        "Messages": len(messages),
        "Events sent": len(events),
        "Events stored": gateway.stored() - stored,
        **figures,
    }


def _time_of(message):
    return message.time


def _telemetry(plug, events, began):
    changes, active = deque(event for event in events if event.device == plug), False
    for moment in range(int(began) + 7, int(began + DAY), int(TELEMETRY_S)):
        while changes and changes[0].time <= moment:
            active = changes.popleft().kind is EventKind.ON
        yield report(plug, moment + 0.5, active)


class Hurry:
    """Takes the place of the loop's sleep, in the daemon's own process."""

    def __init__(self, messages, began, port, database, write_back):
        self._messages, self._began, self._client = deque(messages), began, publisher(port)
        self._index_path, self._index = f"{database}-shm", None
        self._writes_back, self._header, self._dirty_since = write_back, b"", None
        self._skipped_s = 0.0
        self._before = None
        wall, steady, self._wait = time.time, time.monotonic, Loop.wait
        time.time, time.monotonic = lambda: wall() + self._skipped_s, lambda: steady() + self._skipped_s
        Loop.wait = lambda loop, *arguments: self._pass(loop, *arguments)
        schedule.CHECK_EVERY_S = 0.05
        self._ready_at = steady() + 10

    def _pass(self, loop, readable, writable, timeout_s):
        now = time.time()
        if children._running or time.monotonic() < self._ready_at:
            self._wait(loop, readable, writable, min(timeout_s, 0.05))
            return
        if self._writes_back:
            self._write_back(now)
        if self._before is None and now >= self._began:
            self._before = self._written()
        if now >= self._began + DAY:
            self._finish()
        if self._messages and self._messages[0].time <= now:
            message = self._messages.popleft()
            self._client.publish(message.topic, message.payload)
            select.select(readable, [], [], 1)
        elif not select.select(readable, [], [], 0)[0]:
            self._skipped_s += min(timeout_s, self._messages[0].time - now if self._messages else timeout_s)
        self._wait(loop, readable, writable, 0)

    def _write_back(self, now):
        """SQLite maps its index of the log, and each commit changes it. Hurrying must not spare those writes."""
        # Never closed: that would give up SQLite's locks on the file.
        self._index = self._index or os.open(self._index_path, os.O_RDONLY)
        if (header := os.pread(self._index, 48, 0)) != self._header:
            self._header, self._dirty_since = header, self._dirty_since or now
        if self._dirty_since and now - self._dirty_since >= WRITEBACK_S:
            os.fdatasync(self._index)
            self._dirty_since = None

    def _written(self):
        """In all, and by the loop's thread, which is the only one that commits."""
        return written_mb(os.getpid()), written_mb("thread-self")

    def _finish(self):
        total, commits = (after - before for after, before in zip(self._written(), self._before, strict=True))
        print(json.dumps({"Written (MB)": total, "of which the nightly backup (MB)": total - commits}), flush=True)
        os._exit(0)


if __name__ == "__main__":
    Hurry(*pickle.loads(Path(sys.argv[1]).read_bytes()))
    main(sys.argv[2:])
