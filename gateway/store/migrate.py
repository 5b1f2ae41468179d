"""Bringing a database to this release's schema. Alembic is heavy, so the daemon does this in a child."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from gateway.model.errors import InputError
from gateway.store.database import connect


def migrate(path: Path) -> None:
    settings = Config()
    settings.set_main_option("script_location", "gateway.store:migrations")
    with connect(path) as connection, connection.begin():
        settings.attributes["connection"] = connection
        try:
            command.upgrade(settings, "head")
        except CommandError:
            raise InputError(
                f"{path} was written by a later release. Install that release, or restore an earlier backup."
            ) from None
