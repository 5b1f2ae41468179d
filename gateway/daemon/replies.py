"""Obeys the buttons of ntfy notifications. A connection is held only to those who have a button that is still good."""

import logging
import threading
from functools import partial

from gateway.alerts import buttons
from gateway.config.settings import Recipient
from gateway.daemon.children import ChildError, run_child
from gateway.daemon.courier import SEND_TIMEOUT_S
from gateway.daemon.host import Host
from gateway.daemon.ntfy import replies
from gateway.daemon.outbound import RequestError
from gateway.model.alerts import Purpose
from gateway.model.commands import Outcome

FIRST_PAUSE_S, LONGEST_PAUSE_S = 1.0, 30.0
"""ntfy.sh allows one request every 5 s over time."""

log = logging.getLogger(__name__)


class Replies:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._stops: dict[str, threading.Event] = {}

    def tick(self, now: float) -> None:
        monitor = self._host.monitor
        for recipient in monitor.config.notify:
            wanted = now < monitor.outbox.state.buttons_until.get(recipient.name, 0) and "ntfy" in recipient.url.lower()
            if wanted and recipient.name not in self._stops:
                stop = threading.Event()
                threading.Thread(target=self._listen, args=(recipient, stop), daemon=True).start()
                self._stops[recipient.name] = stop
            elif not wanted and recipient.name in self._stops:
                self._stops.pop(recipient.name).set()

    def close(self) -> None:
        """Each thread ends at its next keepalive."""
        for stop in self._stops.values():
            stop.set()

    def _listen(self, recipient: Recipient, stop: threading.Event) -> None:
        topic, pause_s = None, FIRST_PAUSE_S
        while not stop.is_set():
            try:
                job = "gateway.daemon.sending:reply_topic"
                if (topic := topic or run_child(job, recipient.url, timeout_s=SEND_TIMEOUT_S)) is None:
                    return
                for count, text in enumerate(replies(topic)):
                    if stop.is_set():
                        return
                    if text:
                        # Waiting for the loop keeps a flood on the topic out of memory.
                        self._host.loop.call(partial(self._obey, recipient, text, stop), None)
                    elif count:
                        pause_s = FIRST_PAUSE_S
            except (RequestError, ChildError) as error:
                log.warning("Cannot listen for the answers of %s: %s.", recipient.name, error)
            except Exception:
                log.exception("An answer of %s could not be handled.", recipient.name)
            stop.wait(pause_s)
            pause_s = min(2 * pause_s, LONGEST_PAUSE_S)

    def _obey(self, recipient: Recipient, token: str, stop: threading.Event) -> None:
        outbox, now = self._host.monitor.outbox, self._host.now()
        answer = None if stop.is_set() else buttons.redeem(outbox.state, recipient.name, token, now)
        if answer is None:
            return
        last_id = outbox.state.last_id
        outcome = answer if isinstance(answer, Outcome) else self._host.obey(answer, "ntfy")
        outbox = self._host.monitor.outbox
        # The app only shows that ntfy took the token. Whoever pressed is awake, and is told now what came of it.
        outbox.remove(each for each in outbox.waiting_for(recipient) if each.id > last_id and outcome.text in each.text)
        outbox.add(recipient, Purpose.ANNOUNCEMENT, [outcome.text], now, urgent=True)
        self._host.commit()
