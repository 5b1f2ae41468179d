"""Where backups lie, and what they are called."""

import re
from datetime import UTC, datetime
from pathlib import Path

from gateway.config.settings import Config

STAMP = "%Y%m%dT%H%M%SZ"


def backup_folder(config: Config) -> Path:
    return config.backup.directory or config.data_dir / "backups"


def backups_in(folder: Path, home: str) -> list[Path]:
    """The oldest first. Several homes may share a folder."""
    pattern = re.compile(rf"adl-gateway-{re.escape(home)}-\d{{8}}T\d{{6}}Z\.zip")
    return sorted(path for path in folder.glob("adl-gateway-*.zip") if pattern.fullmatch(path.name))


def all_backups(config: Config) -> list[Path]:
    folders = {backup_folder(config), config.data_dir / "backups"}
    return sorted((path for folder in folders for path in backups_in(folder, config.home.name)), key=made_at)


def made_at(backup: Path) -> float:
    return datetime.strptime(backup.stem.rpartition("-")[2], STAMP).replace(tzinfo=UTC).timestamp()
