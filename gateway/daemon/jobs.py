"""What the daemon's children do. The resident process never imports this."""

import os
from contextlib import closing

from gateway.config.settings import Config
from gateway.model.night import NightJob, NightResult
from gateway.store.database import DATABASE, DamagedError, connect
from gateway.store.reader import Reader


def analyse_night(config: Config, job: NightJob) -> NightResult:
    from gateway.analysis.diary import Diary
    from gateway.analysis.night import analyse

    os.nice(10)
    with closing(Reader(connect(config.data_dir / DATABASE, read_only=True))) as history:
        return analyse(job, Diary(config, history))


def back_up(config: Config, settings: dict[str, bytes], now: float) -> bool:
    """Returns false where the database turns out to be damaged."""
    from gateway.store.backups import make_backup

    try:
        make_backup(config, settings, now)
    except DamagedError:
        return False
    return True
