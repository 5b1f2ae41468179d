"""The simulated resident's history, which ends now."""

import subprocess
import time
from datetime import timedelta

from gateway.demo.resident import Habits, live
from gateway.model.time import DAY, iso, local_date
from tests.flats import ZONE

BUSY = Habits(activity=2.5)
"""About 400 events a day."""


def events_between(start, end):
    days = local_date(start, ZONE) - timedelta(days=1), local_date(end, ZONE)
    return [event for event in live(*days, ZONE, habits=lambda _: BUSY) if start <= event.time < end]


def write_recording(path, days):
    now = time.time()
    rows = [f"{iso(each.time, ZONE)},{each.device},{each.kind}\n" for each in events_between(now - days * DAY, now)]
    path.write_text("time,device,event\n" + "".join(rows))
    return path


def import_days(gateway, days):
    recording = write_recording(gateway.folder / "events.csv", days)
    subprocess.run(gateway.line("import", recording), check=True, capture_output=True)
