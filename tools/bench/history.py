"""Every command and page, and a night's analysis, on a history of some length."""

import shutil
import subprocess
import sys
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from statistics import median

from gateway.config.loading import load_config
from gateway.daemon.children import run_child
from gateway.model.changes import Changes
from gateway.model.night import NightJob
from gateway.model.time import DAY, Month, instant_at, local_date
from gateway.monitor.nights import NIGHT_RUN_S
from gateway.store.database import connect
from gateway.store.reader import reading
from gateway.store.writer import Store
from tests.flats import ZONE
from tests.mosquitto import wait_until
from tools.bench.meters import ChildPeaks, resident_mib
from tools.bench.past import events_between, import_days, write_recording

ANSWERS = (["away"], ["back"], ["visitors"], ["back"], ["pause"], ["back"], ["new-normal"])


def with_history(gateway, days):
    recording, line = write_recording(gateway.folder / "events.csv", days), gateway.line
    with ChildPeaks() as peaks:
        figures = {"`import`, with learning (s)": _seconds(line("import", recording))}
    figures["`import`, peak memory (MiB)"] = peaks.mib["import"]
    figures |= {"Events": gateway.stored(), "Database (MB)": gateway.stored_bytes() / 1e6}
    figures["`--help` (s)"] = _seconds([sys.executable, "-m", "gateway", "--help"], 3)
    figures["`check` (s)"] = _seconds(line("check"), 3)
    figures["`status`, no daemon (s)"] = _seconds(line("status"), 3)
    figures["`export` (s)"] = _seconds(line("export"))
    figures["`report` (s)"] = _seconds(line("report", "--output", "-"))
    figures["`backup` (s)"] = _seconds(line("backup", "--to", gateway.folder / "copies"))
    figures["`restore` (s)"] = _seconds(line("restore", "--keep-config", *(gateway.folder / "copies").glob("*.zip")))
    figures["`compare`, two such homes (s)"] = _compare(gateway, recording)
    figures |= _nights(gateway)
    figures["Start until subscribed (s)"] = gateway.start()
    gateway.settle()
    figures["`status` (s)"] = _seconds(line("status"), 3)
    figures["`status --learnt` (s)"] = _seconds(line("status", "--learnt"), 3)
    figures |= _pages(gateway)
    figures["Resident after all pages (MiB)"] = resident_mib(gateway.process.pid)
    figures["`reload` (s)"] = _seconds(line("reload"))
    figures["Slowest answer, such as `away` (s)"] = max(_seconds(line(*answer)) for answer in ANSWERS)
    gateway.kill()
    return figures | {"`erase` (s)": _seconds(line("erase", "--yes"))}


def without_history(gateway):
    """The commands that never read the store. `watch` and `demo` run until they are stopped."""
    table = gateway.folder / "counts.csv"
    table.write_text("month,morning,noon,evening\nfirst,30,21,28\nsecond,25,26,31\n")
    program, recording = [sys.executable, "-m", "gateway"], write_recording(gateway.folder / "events.csv", 90)
    return {
        "`replay` of 90 days (s)": _seconds(gateway.line("replay", recording, "--json"), 3),
        "`replay` of 900 days (s)": _seconds(gateway.line("replay", write_recording(recording, 900), "--json")),
        "`chi2` (s)": _seconds([*program, "chi2", table], 3),
        "`schema` (s)": _seconds([*program, "schema"], 3),
        "`test-alert` (s)": _seconds(gateway.line("test-alert"), 3),
    }


def memory(gateway):
    """One daemon takes in 90 days, analyses them, backs up, shows every page and sends a message."""
    gateway.start()
    with ChildPeaks(gateway.process.pid) as peaks:
        gateway.settle()
        import_days(gateway, 90)
        wait_until(lambda: gateway.query("SELECT count(*) FROM days") > 80, 300)
        _pages(gateway)
        delivered = gateway.recipient.paths.count("/message")
        _seconds(gateway.line("away"))
        wait_until(lambda: gateway.recipient.paths.count("/message") > delivered)
    children = {f"Child `{job}`, peak (MiB)": mib for job, mib in sorted(peaks.mib.items())}
    return {"Resident (MiB)": resident_mib(gateway.process.pid), **children}


def _seconds(command, times=1):
    return median(_timed(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)[0] for _ in range(times))


def _timed(function, *arguments, **options):
    began = time.monotonic()
    result = function(*arguments, **options)
    return time.monotonic() - began, result


def _pages(gateway):
    """Each page's first view, which also compiles its templates, and the middle of three later ones."""
    yesterday, figures = local_date(time.time() - DAY, ZONE), {}
    for address in ("/", "/days", f"/days/{yesterday}", "/months", "/alerts", "/answers", "/devices", "/report"):
        first, *later = (_timed(gateway.page, address)[0] * 1000 for _ in range(4))
        figures[f"Page `{address.replace(str(yesterday), 'DAY')}`, first and later (ms)"] = first, median(later)
    return figures


def _compare(gateway, recording):
    homes = [gateway.folder / name for name in ("one", "other")]
    for home in homes:
        home.mkdir()
        shutil.copy(gateway.config, home)
        shutil.copy(recording, home)
    return _seconds([sys.executable, "-m", "gateway", "compare", *homes])


def _nights(gateway):
    """The worst of four nights around the next turn of the month, in the daemon's own child, on a copy."""
    folder, now = gateway.folder / "nights", time.time()
    shutil.copytree(gateway.data_dir, folder / "data")
    config = load_config(Path(shutil.copy(gateway.config, folder)))
    turn = Month.of(local_date(now + 5 * DAY, ZONE)).last_day
    with closing(Store(connect(config.data_dir / gateway.database.name))) as store:
        store.commit(Changes(events=events_between(now, instant_at(turn, 4 * DAY, ZONE))))
    with reading(config.data_dir) as reader:
        learnt, seconds = reader.learnt(), []
    with ChildPeaks() as peaks:
        for day in (turn + timedelta(days=offset) for offset in range(-2, 3)):
            night = instant_at(day + timedelta(days=1), NIGHT_RUN_S, ZONE)
            job = NightJob(now=night, through=day, learnt=learnt, reporting=frozenset(config.devices))
            taken, result = _timed(run_child, "gateway.daemon.jobs:analyse_night", config, job, timeout_s=600)
            assert not result.failed
            learnt = result.learnt
            seconds.append(taken)
    return {
        "A night's analysis (s)": max(seconds[1:]),
        "A night's analysis, peak memory (MiB)": peaks.mib["analyse_night"],
    }
