"""The first schema."""

from alembic import op
from sqlalchemy import Column, Float, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "devices",
        Column("id", Integer, primary_key=True),
        Column("key", Text, nullable=False, unique=True),
        Column("first_start_ms", Integer),
    )
    op.create_table(
        "events",
        *(Column(name, Integer, primary_key=True) for name in ("time_ms", "serial")),
        *(Column(name, Integer, nullable=False) for name in ("device", "kind", "undated")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "periods",
        Column("start", Float, primary_key=True),
        *(Column(name, Text, primary_key=True) for name in ("kind", "device")),
        Column("end", Float, nullable=False),
        Column("note", Text, nullable=False),
        sqlite_with_rowid=False,
    )
    _documents("alerts", Integer, Column("opened", Float, nullable=False), Column("closed", Float))
    _documents("answers", Integer, Column("time", Float, nullable=False))
    for name in ("deliveries", "publications", "learnt", "state"):
        _documents(name, Integer)
    for name in ("days", "months"):
        _documents(name, Text)


def _documents(name: str, key: type[Integer | Text], *columns: Column[float]) -> None:
    document = Column("document", LargeBinary, nullable=False)
    op.create_table(name, Column("key", key, primary_key=True), *columns, document, sqlite_with_rowid=key is Integer)
