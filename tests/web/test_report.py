import re
from datetime import date

import pytest
import yaml

from gateway.cli import main
from gateway.demo.resident import DEVICES
from gateway.model.changes import Changes
from gateway.model.days import DayRecord, Measures
from gateway.model.time import HOUR, Month, dates
from gateway.store.reader import reading
from gateway.store.writer import Store
from gateway.web.rendering import Words
from gateway.web.report import render_report
from gateway.web.trends import MEASURES, Trends
from tests.flats import config_of, settings_of
from tests.web.visitor import text_of

CONFIG = config_of(DEVICES)


def store_of(first, last, measures):
    store = Store.in_memory()
    store.commit(Changes(days=[DayRecord(day=day, seen=True, measures=measures(day)) for day in dates(first, last)]))
    return store


def test_the_report_shows_the_later_rising_and_the_holiday_and_loads_nothing(lived):
    with reading(lived) as reader:
        html = render_report(CONFIG, reader, Month(2026, 6), Month(2026, 9))
    text = text_of(html)
    assert re.search(r"Time of rising June 2026: 07:[01]\d → September 2026: 08:[34]\d", text)
    assert "12 July 2026 – 20 July 2026: Away" in text
    assert "Of 115 days" in text
    assert not re.search(r"src=|href=|url\(|@import|<script", html)


def test_a_month_with_few_days_is_a_gap_and_not_a_figure():
    store = store_of(date(2026, 6, 1), date(2026, 7, 6), lambda day: Measures(bathroom_visits=5))
    text = text_of(render_report(CONFIG, store, Month(2026, 6), Month(2026, 8)))
    assert "Jun 2026 30 0 5 Jul 2026 6 0 – Aug 2026 0 – –" in text
    assert "could not tell: Time of rising;" in text
    plot = Trends(store, Month(2026, 6), Month(2026, 8), CONFIG.zone).plot(MEASURES[2], Words(CONFIG))
    assert (len(plot.layers["average"]), len(plot.layers["day"])) == (1, 36)
    assert plot.layers["gap"] == [f"M{round(36 / 92 * 2880)} 2880H2880V0H{round(36 / 92 * 2880)}z"]


def test_outings_on_two_days_a_week_do_not_average_to_none():
    store = store_of(
        date(2026, 2, 1), date(2026, 2, 28), lambda d: Measures(out_of_flat_s=7 * HOUR * (d.weekday() < 2))
    )
    assert "Outings February 2026: 2 h" in text_of(render_report(CONFIG, store, Month(2026, 2), Month(2026, 2)))


@pytest.mark.parametrize("months", [1, 2, 13, 14, 36, 37, 120])
def test_any_length_of_report_has_a_row_for_each_month(months):
    first = Month(2016, 3)
    last = first.plus(months - 1)
    store = store_of(first.first_day, last.last_day, lambda day: Measures(rising_s=7 * HOUR, bathroom_visits=0))
    html = render_report(CONFIG, store, first, last, "de")
    assert html.count('<th scope="row">') == months
    assert "Aufstehzeit" in html


@pytest.fixture
def report(lived, tmp_path, monkeypatch):
    def run(*arguments, data_dir=lived):
        (tmp_path / "home.yaml").write_text(yaml.safe_dump(settings_of(DEVICES, data_dir=str(data_dir))))
        return main(["report", "--config", "home.yaml", *arguments])

    monkeypatch.chdir(tmp_path)
    return run


def test_the_command_writes_the_latest_months_to_a_private_file(report, tmp_path, capsys):
    assert report() == 0
    path = tmp_path / "report-2026-06-to-2026-09.html"
    assert path.name in capsys.readouterr().out
    assert "Time of rising" in path.read_text()
    assert path.stat().st_mode & 0o077 == 0


def test_the_command_takes_months_a_language_and_standard_output(report, capsys):
    assert report("--from", "2026-07", "--to", "2026-08", "--language", "de", "-o", "-") == 0
    assert "Juli 2026 bis August 2026" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--from July", "--from: 'July' is not a month such as 2026-07"),
        ("--from 2026-08 --to 2026-07", "lies after its last"),
        ("--from 1900-01", "at most 240 months"),
        ("-o nowhere/report.html", "Cannot write nowhere/report.html"),
    ],
)
def test_the_command_names_what_is_wrong(report, capsys, arguments, cause):
    assert report(*arguments.split()) == 2
    assert cause in capsys.readouterr().err


def test_the_command_says_when_there_is_no_history(report, tmp_path, capsys):
    assert report(data_dir=tmp_path) == 2
    assert "no history" in capsys.readouterr().err
