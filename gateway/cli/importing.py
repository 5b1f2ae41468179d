"""`import`: a recording into the history."""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from gateway.cli.asking import config_in_force, lock, own_monitor, request
from gateway.cli.reading import add_read_options, read_options
from gateway.config.settings import Config
from gateway.daemon.control import Import
from gateway.model.errors import InputError
from gateway.model.time import HOUR, iso
from gateway.recordings.events import read_events
from gateway.store.importing import stage


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a recording, or Home Assistant's history CSV")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> int:
    config = config_in_force(arguments.config)
    with tqdm(total=3, desc="Reading", leave=False, disable=arguments.json or None, bar_format="{l_bar}{bar}") as bar:
        events = sorted(read_events(arguments.file, config, read_options(arguments)), key=lambda event: event.time)
        if events and events[-1].time > time.time() + HOUR:
            raise InputError(
                f"{arguments.file}: {iso(events[-1].time, config.zone)} lies in the future; nothing was imported."
            )
        if not config.data_dir.exists():
            lock(config).close()
        bar.update()
        bar.set_description("Storing")
        with TemporaryDirectory(prefix=".partial-import.", dir=config.data_dir) as scratch:
            stage(events, staged := Path(scratch, "events"))
            added, running = request(config, Import(str(staged)), int)
        bar.update()
        bar.set_description("Learning")
        if added and not running:
            _learn(config)
    if arguments.json:
        print(json.dumps({"read": len(events), "added": added}))
    else:
        print(f"Read {len(events)} events, of which {added} were new.")
        if added:
            print("The daemon is learning from them." if running else "'status --learnt' shows what was learnt.")
    return 0


def _learn(config: Config) -> None:
    from gateway.analysis.diary import Diary
    from gateway.analysis.night import analyse

    with own_monitor(config) as (monitor, store):
        diary, now = Diary(config, store), time.time()
        while job := monitor.night_job(now):
            monitor.finish_night(job, analyse(job, diary), now)
