import os
import re
import signal
import subprocess
import sys
from datetime import date
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pytest

from gateway.cli import main
from gateway.demo.resident import DEVICES
from gateway.demo.story import Story, live_the_past
from gateway.model.time import HOUR, instant_at, local_date
from gateway.store.writer import Store
from tests.flats import ZONE, config_of


def test_the_demo_shows_what_was_learnt_serves_the_page_hears_the_flat_and_leaves_nothing(tmp_path):
    command = [sys.executable, "-m", "gateway", "demo", "--port", "0"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    fetch, shown = build_opener(ProxyHandler({})).open, ""
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as demo:
        try:
            for line in demo.stdout:
                shown += line
                if "sign of life: kitchen" in line:
                    break
            assert "sign of life: kitchen" in shown, demo.stderr.read()
            address = re.search(r"http://127\.0\.0\.1:\d+/", shown)[0]
            with fetch(address) as page:
                assert "routine has changed" in page.read().decode()
        finally:
            demo.send_signal(signal.SIGINT)
        assert (demo.communicate()[1], demo.returncode) == ("", 0)
    assert re.search(r"Time slots.*kettle +\d\d:\d\d-.*χ².*Day types.*routine_change, still open", shown, re.DOTALL)
    assert not list(tmp_path.iterdir())
    with pytest.raises(URLError):
        fetch(address)


def test_the_gateway_notices_the_story_and_takes_the_holiday_calmly():
    story, store = Story(date(2027, 1, 2)), Store.in_memory()
    live_the_past(story, config_of(DEVICES), store, instant_at(story.today, 15 * HOUR, ZONE), on_day=lambda: None)
    alerts = [(each.finding.kind, local_date(each.opened, ZONE), each.finding.day) for each in store.alerts()]
    assert ("blind", story.outage, None) in alerts
    [silence] = [a for a in store.alerts() if a.urgent and local_date(a.opened, ZONE) == story.outage]
    assert "alerts.could_not_see" in [each.key for each in silence.finding.text]
    assert ("unusual_day", str(story.bad_day)) in [(kind, day) for kind, _, day in alerts]
    assert story.change < min(opened for kind, opened, _ in alerts if kind == "routine_change")
    assert not [kind for kind, opened, _ in alerts if story.holiday[0] <= opened <= story.holiday[1]]


def test_without_the_extra_the_demo_says_how_to_get_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "amqtt", None)
    assert main(["demo"]) == 2
    assert "pip install '.[demo]'" in capsys.readouterr().err
