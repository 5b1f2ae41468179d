"""A message is acknowledged only once its effect is committed, and is known again if it comes a second time."""

from array import array
from collections.abc import Callable
from zlib import crc32

from paho.mqtt.client import MQTTMessage

WINDOW = 20
"""Mosquitto's default limit of unacknowledged messages, at which it stops sending."""
_MOST = 4096


class Receipts:
    def __init__(self, stored: bytes) -> None:
        self.owed: list[int] = []
        self._recent = array("I", stored)
        self._earlier = set(self._recent)
        """Marks of messages from before this connection, which the broker may be about to send again."""
        self._largest = 0
        self._proven_window = 0
        """The most that this connection's broker has sent without waiting for an acknowledgement."""

    @property
    def leave_room(self) -> bool:
        """Whether the broker is sure to send the next message while these stay unacknowledged."""
        return len(self.owed) < self._proven_window

    def is_new(self, message: MQTTMessage) -> bool:
        if not message.qos:
            return True
        self.owed.append(message.mid)
        self._proven_window = max(self._proven_window, len(self.owed))
        mark = crc32(message.payload, crc32(message._topic, message.mid))
        if message.dup and mark in self._earlier:
            return False
        self._recent.append(mark)
        return True

    def to_store(self) -> bytes:
        """Acknowledgements on their way are lost with the connection, so the batches before this one are kept too."""
        size = max(len(self.owed), self._largest)
        self._largest = max(len(self.owed), self._largest * 3 // 4)
        del self._recent[: -(_MOST if self._earlier else min(_MOST, max(2 * WINDOW, 3 * size)))]
        return self._recent.tobytes()

    def settle(self, ack: Callable[[int, int], object]) -> None:
        for mid in self.owed:
            ack(mid, 1)
        self.owed.clear()
        del self._recent[:-_MOST]

    def connection_lost(self) -> None:
        self.owed.clear()
        self._proven_window = 0
        self._earlier = set(self._recent)

    def backlog_over(self) -> None:
        self._earlier.clear()
