"""The monitor's small documents, compressed into one row: a commit changes several, and then writes a single page."""

import zlib

import msgspec

from gateway.store.database import DamagedError

_STEP_BYTES = 250
"""A row too long for its page is overwritten in place only while its length stays the same, so it is padded."""


def pack(documents: dict[str, bytes]) -> bytes:
    packed = zlib.compress(msgspec.msgpack.encode(documents))
    return packed + bytes(-len(packed) % _STEP_BYTES)


def unpack(packed: bytes) -> dict[str, bytes]:
    try:
        return msgspec.msgpack.decode(zlib.decompress(packed), type=dict[str, bytes])
    except (zlib.error, msgspec.DecodeError) as error:
        raise DamagedError(f"the stored state cannot be read: {error}") from None
