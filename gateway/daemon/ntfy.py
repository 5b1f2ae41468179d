"""Reading the ntfy topic to which the buttons of a notification post their tokens."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from gateway.daemon.outbound import RequestError, request

LOOK_BACK = "45m"
"""An answer given while the gateway was offline counts for as long as an acknowledgement would hold."""
SILENCE_S = 150
"""ntfy sends a keepalive every 45 s, so a longer silence is a dead connection."""
MAX_LINE_BYTES = 32768


class ReplyTopic(Struct, frozen=True):
    url: str
    authorization: str | None
    """For reading. The buttons carry no login: the topic must let anyone write, and the token is the proof."""


class _Line(Struct):
    message: str = ""


def replies(topic: ReplyTopic, poll: bool = False) -> Iterator[str]:
    """The text of each recent and then each new message, and an empty one for each keepalive."""
    url = f"{topic.url}/json?since={LOOK_BACK}&poll={poll:d}"
    with request(url, SILENCE_S, topic.authorization) as response:
        while line := response.readline(MAX_LINE_BYTES):
            try:
                yield msgspec.json.decode(line, type=_Line).message
            except (msgspec.DecodeError, RecursionError):
                raise RequestError("the server does not answer as ntfy does") from None
