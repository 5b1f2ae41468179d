"""What the demo does in turn, and shows in the terminal."""

import logging
import shutil
import textwrap
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event as Flag

import msgspec
from paho.mqtt.client import Client, MQTTMessage
from tqdm import tqdm

from gateway.alerts.wording import Wording
from gateway.cli.describing import describe_learnt
from gateway.config.loading import load_config
from gateway.config.settings import Config, Language
from gateway.daemon.broker import make_client
from gateway.demo.broker import embedded_broker, free_port
from gateway.demo.flat import coming_events, publish_live
from gateway.demo.stage import running_daemon, write_config
from gateway.demo.story import LATER_BY_S, Story, live_the_past
from gateway.model.alerts import Alert
from gateway.model.status import Status
from gateway.model.time import HOUR, iso, local_date
from gateway.store.database import DATABASE, connect
from gateway.store.migrate import migrate
from gateway.store.writer import Store

START_WITHIN_S = 60


def give_tour(language: Language, page_port: int) -> None:
    """Goes on until it is interrupted."""
    logging.getLogger("amqtt").setLevel(logging.ERROR)
    with TemporaryDirectory(prefix="adl-demo-") as folder, embedded_broker() as broker_port:
        path = write_config(Path(folder), broker_port, free_port(page_port), language)
        config = load_config(path)
        story = Story(local_date(time.time(), config.zone))
        _tell(story)
        _live_and_show(story, config)
        display = _LiveDisplay()
        with _connected(config, display) as client, running_daemon(path) as wait:
            give_up = time.monotonic() + START_WITHIN_S
            while not display.seeing.is_set():
                wait(0.1)
                if time.monotonic() > give_up:
                    raise OSError(f"The daemon did not begin to watch within {START_WITHIN_S} s.")
            _say(f"\nThe daemon is running. Its page: http://{config.web.host}:{config.web.port}/")
            print(f"Try, in another terminal: adl-gateway status --config {path}")
            _say(f"The flat's devices now publish to the broker at {config.mqtt.host}:{broker_port}. Ctrl-C stops.\n")
            publish_live(client, coming_events(story, config.zone, time.time()), wait)


def _tell(story: Story) -> None:
    _say(
        f"A simulated resident has lived in a flat with nine devices since {story.first_day}. The gateway could not "
        f"see for some hours on {story.outage}, and was told of a holiday from {story.holiday[0]} to "
        f"{story.holiday[1]}. It was not told of a bad day on {story.bad_day}, nor that each day has run "
        f"{LATER_BY_S // HOUR} h later since {story.change}. This is what it made of that."
    )


def _live_and_show(story: Story, config: Config) -> None:
    config.data_dir.mkdir(mode=0o700)
    migrate(config.data_dir / DATABASE)
    wording = Wording(config)
    with closing(Store(connect(config.data_dir / DATABASE))) as store:
        with tqdm(total=(story.today - story.first_day).days + 1, unit=" days", leave=False, disable=None) as bar:
            live_the_past(story, config, store, time.time(), on_day=bar.update)
        for line in "\n".join(describe_learnt(store.learnt(), store.months(), wording)).splitlines():
            _say(line)
        _say("\nAlerts")
        for alert in reversed(store.alerts()):
            _say(_alert_line(alert, config, wording))


def _alert_line(alert: Alert, config: Config, wording: Wording) -> str:
    """What is over gets its first sentence; the page has the rest."""
    finding, is_open = alert.finding, alert.closed is None
    text = wording.sentences(finding.text if is_open else finding.text[:1])
    return f"  {iso(alert.opened, config.zone)[:10]}  {finding.kind}{', still open' * is_open}: {text}"


class _LiveDisplay:
    """Shows what the daemon publishes, so each line has been to the daemon and back over MQTT."""

    def __init__(self) -> None:
        self.seeing = Flag()
        self._last: Status | None = None

    def take(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        status = msgspec.json.decode(message.payload, type=Status)
        last, self._last = self._last or status, status
        if status.seeing:
            self.seeing.set()
        if (life := status.last_sign_of_life) and life != last.last_sign_of_life:
            deadline = f"; alert at {status.deadline:%H:%M} if nothing more happens" if status.deadline else ""
            _say(f"  {life.time:%H:%M:%S}  sign of life: {life.device}{deadline}")
        known = {alert.id for alert in last.alerts}
        for alert in status.alerts:
            if alert.id not in known:
                _say(f"  {alert.time:%H:%M:%S}  {alert.kind}: {alert.message}")


@contextmanager
def _connected(config: Config, display: _LiveDisplay) -> Iterator[Client]:
    client = make_client(config.mqtt, "demo-flat")
    client.on_message = display.take
    client.connect(config.mqtt.host, config.mqtt.broker_port)
    client.subscribe(f"{config.topic}/status")
    client.loop_start()
    try:
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


def _say(text: str) -> None:
    width = min(shutil.get_terminal_size((120, 24)).columns, 120)
    for line in text.split("\n"):
        indent = " " * (len(line) - len(line.lstrip()) + 2 * line.startswith(" "))
        print(textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False), flush=True)
