"""The tables. Times are UTC. What is only ever read whole is kept as the JSON of its struct."""

from sqlalchemy import Column, Float, Integer, LargeBinary, MetaData, Table, Text

from gateway.model.events import EventKind

REVISION = "0001"
KIND_CODES = {EventKind.ON: 0, EventKind.MOTION: 1, EventKind.OPEN: 2, EventKind.OFF: 3, EventKind.CLOSE: 4}
LAST_START_CODE = KIND_CODES[EventKind.OPEN]

metadata = MetaData()

devices = Table(
    "devices",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("first_start_ms", Integer),
)
# Clustered by time and without any other index, so that an event dirties one page of the SD card.
events = Table(
    "events",
    metadata,
    Column("time_ms", Integer, primary_key=True),
    Column("serial", Integer, primary_key=True),
    Column("device", Integer, nullable=False),
    Column("kind", Integer, nullable=False),
    Column("undated", Integer, nullable=False),
    sqlite_with_rowid=False,
)
periods = Table(
    "periods",
    metadata,
    Column("start", Float, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("device", Text, primary_key=True),
    Column("end", Float, nullable=False),
    Column("note", Text, nullable=False),
    sqlite_with_rowid=False,
)


def _documents(name: str, key_type: type[Integer | Text], *columns: Column[float]) -> Table:
    key = Column("key", key_type, primary_key=True)
    document = Column("document", LargeBinary, nullable=False)
    return Table(name, metadata, key, *columns, document, sqlite_with_rowid=key_type is Integer)


alerts = _documents("alerts", Integer, Column("opened", Float, nullable=False), Column("closed", Float))
answers = _documents("answers", Integer, Column("time", Float, nullable=False))
deliveries = _documents("deliveries", Integer)
publications = _documents("publications", Integer)
days = _documents("days", Text)
months = _documents("months", Text)
state = _documents("state", Integer)
learnt = _documents("learnt", Integer)
