import gzip
import io
import json
from argparse import ArgumentParser
from datetime import date
from random import Random

import pytest

from gateway.cli.reading import add_read_options, read_options
from gateway.demo import resident
from gateway.demo.messages import messages_for
from gateway.model.errors import InputError
from gateway.model.events import Event, EventKind, Message
from gateway.model.time import HOUR
from gateway.recordings import table
from gateway.recordings.events import read_events, write_events
from gateway.recordings.recording import ReadOptions, read_recording
from gateway.recordings.times import parse_time
from tests.flats import DEVICES, ZONE, at, config_of, motion, plug

CONFIG = config_of({**DEVICES, "küche": motion("nook"), "tv": plug("Lounge/Fernsehgerät")})
HEADER = "time,device,event\n"
CLEAN = HEADER + "2026-03-14T07:00:05,kettle,on\n2026-03-14T19:30:00,küche,motion\n"
EVENTS = [
    Event(at("2026-03-14T07:00:05"), "kettle", EventKind.ON),
    Event(at("2026-03-14T19:30:00"), "küche", EventKind.MOTION),
]
HISTORY = """\
entity_id,state,last_changed
binary_sensor.hall_occupancy,on,2026-03-14T06:00:00.000Z
binary_sensor.hall_occupancy,off,2026-03-14T06:01:00.000Z
binary_sensor.hall_occupancy,on,2026-03-14T06:10:00.250Z
binary_sensor.hall_occupancy,unavailable,2026-03-14T06:11:00.000Z
binary_sensor.hall_occupancy,on,2026-03-14T06:12:00.000Z
binary_sensor.front_door_contact,off,2026-03-14T06:00:00.000Z
binary_sensor.front_door_contact,on,2026-03-14T06:20:00.000Z
sensor.lounge_fernsehgerat_power,0.4,2026-03-14T06:00:00.000Z
sensor.lounge_fernsehgerat_power,80.5,2026-03-14T06:30:00.000Z
sensor.lounge_fernsehgerat_power,0.4,2026-03-14T06:50:00.000Z
sensor.plug_3_power,0,2026-03-14T06:00:00.000Z
sensor.plug_3_power,2000,2026-03-14T06:40:00.000Z
"""


@pytest.fixture
def read(tmp_path):
    def read(content, reader=read_recording, config=CONFIG, **options):
        path = tmp_path / "recording"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reader(path, config, ReadOptions(**options))

    return read


def rows(*times):
    return HEADER + "".join(f'"{time}",hall,motion\n' for time in times)


def captured(payload, tst="2026-03-14T07:00:07.250000Z+0100", topic="zigbee2mqtt/kettle", retain=0):
    return json.dumps({"tst": tst, "topic": topic, "retain": retain, "payload": payload}) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN.replace("ü", "u\N{COMBINING DIAERESIS}"),
        CLEAN.replace(",", " , "),
        "Mum's flat, March\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("on\n2", f"on\n{HEADER}# second file\n2"),
        'Event,Note,Device,Date,Time\nmotion,"one\ntwo",küche,14.03.2026,19:30\non,,kettle,14.03.2026,07:00:05\n',
    ],
)
def test_a_file_as_people_save_it_gives_the_same_events(read, content):
    assert read(content) == EVENTS


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14 19:30",
        "2026-03-14T18:30:00Z",
        "2026-03-14 20:30:00 +0200",
        "2026-03-14 18:30:00 UTC",
        "2026-03-14 19:30:00 CET",
        "2026/3/14 19:30:00",
        "14.03.2026 19:30:00,000",
        "14.3.26, 19:30 Uhr",
        "14/03/2026 19:30",
        "3/14/26 7:30:00 PM",
        "14-Mar-2026 19:30",
        "March 14, 2026 at 7:30 p.m.",
        "Sat Mar 14 19:30:00 2026",
        "Samstag, 14. März 2026 19:30",
        "1773513000",
        "1773513000000",
        "46095.8125",
    ],
)
def test_a_time_may_be_spelt_in_many_ways(read, text):
    assert read(rows(text))[0].time == parse_time(text, ZONE) == at("2026-03-14T19:30")


def test_a_date_alone_on_the_command_line_is_the_start_of_that_day():
    assert parse_time("2026-03-14", ZONE) == at("2026-03-14T00:00")


@pytest.mark.parametrize("text", ["", "soon", "19:30", "03/04/2026 10:00", "March 2026"])
def test_an_unclear_time_on_the_command_line_is_refused(text):
    with pytest.raises(InputError, match="write it like"):
        parse_time(text, ZONE)


def test_ambiguous_day_and_month_are_refused_with_the_way_to_settle_them(read):
    with pytest.raises(InputError, match=r":2: '03/04/2026' is ambiguous.*--date-order dmy for 03 April 2026"):
        read(rows("03/04/2026 10:00"))
    assert read(rows("03/04/2026 10:00"), date_order="mdy")[0].time == at("2026-03-04T10:00")


def test_a_later_row_settles_day_and_month(read):
    assert read(rows("03/04/2026 10:00", "13/04/2026 10:00"))[0].time == at("2026-04-03T10:00")


@pytest.mark.parametrize("direction", [1, -1])
def test_the_order_of_rows_settles_the_repeated_hour(read, caplog, direction):
    clocks = ["01:50", "02:10", "02:50", "02:20", "03:05"][::direction]
    events = read(rows(*(f"2026-10-25 {clock}" for clock in clocks)))
    assert [(event.time - events[0].time) / 60 for event in events] == [0, 20, 60, 90, 135]
    assert not caplog.text


def test_an_unsettled_repeated_hour_is_the_first_with_a_warning_or_as_told(read, caplog):
    first = at("2026-10-25T02:30")
    assert read(rows("2026-10-25 02:30"), repeated_hour="second")[0].time == first + HOUR
    assert read(rows("2026-10-25 02:30 MEZ"))[0].time == first + HOUR
    assert not caplog.text
    assert read(rows("2026-10-25 02:30"))[0].time == first
    assert "--repeated-hour" in caplog.text


def test_a_time_that_spring_skips_is_read_as_winter_time_with_a_warning(read, caplog):
    assert read(rows("2026-03-29 02:30"))[0].time == at("2026-03-29T03:30")
    assert "spring skips" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ":1: there is no header"),
        ("time,device\n", ":1: the column 'event' is missing"),
        ("time,time,device,event\n", "two columns for 'time'"),
        (CLEAN.replace("kettle", "ketle"), ":2: there is no device 'ketle'.*Did you mean 'kettle'"),
        (CLEAN.replace("motion", "moton"), ":3: 'moton' is no event. Did you mean 'motion'"),
        (CLEAN.encode("cp1252"), ":3: .*save the file as UTF-8"),
        (CLEAN + "2026-03-14T20:00,hall\n", ":4: the header has 3 cells, and this row has 2"),
        ("time,device,watts\n2026-03-14T20:00,kettle,1,5\n", ":2: the header has 3 cells, and this row has 4"),
        ('time,device,event,note\n2026-03-14T20:00,hall,motion,"a\n2026-03-14T21:00,hall,motion,\n', "not closed"),
        ("time,device,watts\n2026-03-14T20:00,hall,5\n", "'hall' is not a plug"),
        ("time,device,watts\n2026-03-14T20:00,kettle,inf\n", "not a number of watts"),
        (rows("2026-03-14"), "not a date and time"),
        (rows("2026-02-30 10:00"), "not a date"),
        (rows("14 March 10:00"), "not a date"),
        (rows("1970-01-01T00:00:09"), "Was the clock set"),
        (rows("2026-03-14 10:00 EST"), "not in the home's zone"),
        (rows("13/04/2026 10:00", "04/13/2026 10:00"), ":3: .*another order"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged gzip"),
        (b"PK\x03\x04\x14\x00\x06\x00", "Save a spreadsheet as CSV"),
        (captured("1") + "{oops\n" + captured("2"), ":2: not one message"),
        ('{"topic": "a", "payload": "b"}\n', ":1: 'tst' is missing"),
        ('{"payload": ' + "[" * 100_000 + "\n", ":1: not one message"),
        ("entity_id,state,last_changed\nsun.sun,up,2026-03-14T06:00:00Z\n", "--map ENTITY=DEVICE"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_file_is_refused_with_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_recording(tmp_path / "nothing.csv", CONFIG)


def test_files_past_the_limits_are_refused(read, monkeypatch):
    with pytest.raises(InputError, match="longer than 4 MiB"):
        read(gzip.compress(b"a" * 2 * table.MAX_LINE_LENGTH, mtime=0))
    monkeypatch.setattr(table, "MAX_LINES", 1000)
    with pytest.raises(InputError, match="more than 1,000 lines"):
        read(CLEAN + "\n" * 1000)


def test_command_line_options_map_and_skip_devices(read, caplog):
    parser = ArgumentParser()
    add_read_options(parser)
    options = read_options(parser.parse_args(["--map", "boiler=kettle", "--skip-unknown"]))
    assert read(CLEAN.replace("kettle", "Boiler") + "2026-03-14T20:00,shed,motion\n", **vars(options)) == EVENTS
    assert "'shed'" in caplog.text


@pytest.mark.parametrize(
    ("cells", "watts"),
    [
        (["0,4", "2140"], [0.4, 2140]),
        (["2.140", "0,4"], [2140, 0.4]),
        (["2.140", "0.000"], [2.14, 0]),
        (["2,140.5 W", "", "NaN", "1e3"], [2140.5, 1000]),
    ],
)
def test_one_wattage_tells_the_decimal_mark_for_all(read, cells, watts):
    content = "Time;Device;Power (W)\n" + "".join(f"2026-03-14 07:00;kettle;{cell}\n" for cell in cells)
    assert [reading.watts for reading in read(content)] == watts


def test_an_ambiguous_wattage_is_refused_until_the_mark_is_given(read):
    content = "time;device;watts\n2026-03-14 07:00;kettle;2.140\n"
    with pytest.raises(InputError, match="--decimal-mark comma for 2140 W"):
        read(content)
    assert read(content, decimal_mark="comma")[0].watts == 2140


def test_a_use_gets_its_end_only_where_the_recording_shows_one(read):
    content = "time,device,watts\n2026-03-14 07:00,kettle,2000\n"
    assert [event.kind for event in read(content, read_events)] == ["on"]
    assert [event.kind for event in read(content + "2026-03-14 07:02,kettle,0\n", read_events)] == ["on", "off"]


def test_both_forms_of_capture_give_the_message(read):
    expected = [Message(at("2026-03-14T07:00:07.25"), "zigbee2mqtt/kettle", b'{"power": 5}', retained=True)]
    assert read(captured('{"power": 5}', retain=1)) == read(captured({"power": 5}, retain=1)) == expected
    assert read(captured(None, tst=1773513000))[0].payload == b""


def test_a_capture_that_was_interrupted_loses_only_its_last_line(read, caplog):
    assert len(read(captured("1") + captured("2")[:30])) == 1
    assert "cut short" in caplog.text


def test_home_assistant_history_gives_changes_and_not_restored_states(read, caplog):
    assert read(HISTORY, read_events) == [
        Event(at("2026-03-14T07:10:00.250"), "hall", EventKind.MOTION),
        Event(at("2026-03-14T07:20"), "front_door", EventKind.OPEN),
        Event(at("2026-03-14T07:30"), "tv", EventKind.ON),
        Event(at("2026-03-14T07:50"), "tv", EventKind.OFF),
    ]
    assert "sensor.plug_3_power" in caplog.text


def test_another_entity_can_be_mapped_to_a_device(read):
    events = read(HISTORY, read_events, device_names={"sensor.plug_3_power": "kettle"})
    assert Event(at("2026-03-14T07:40"), "kettle", EventKind.ON) in events


def test_hourly_means_in_a_history_are_no_uses(read, caplog):
    means = "".join(f"sensor.kettle_power,{hour % 2 * 90},2026-03-13T{hour}:00:00.000Z\n" for hour in range(10, 20))
    assert read(HISTORY + means, read_events) == read(HISTORY, read_events)
    assert "10 hourly means" in caplog.text


def test_exported_events_read_back_the_same_and_hold_no_formula(read):
    keys = ["=SUM(A1)", "'=SUM(A1)", "-a", "@b", "+c", 'a,"b";c', "Hall", "hall", "#1"]
    config = config_of({key: motion(f"room{number}x") for number, key in enumerate(keys)})
    random, start = Random(2), round(at("2026-10-25T01:00") * 1000)
    times = sorted((start + random.randrange(4 * HOUR * 1000)) / 1000 for _ in range(300))
    events = [Event(time, random.choice(keys), EventKind.MOTION, random.random() < 0.1) for time in times]
    file = io.StringIO()
    write_events(events, file, ZONE)
    assert read(file.getvalue(), read_events, config) == events
    assert not any(f",{sign}" in file.getvalue() for sign in "=+-@")


def test_a_plain_export_has_three_columns_and_whole_seconds():
    file = io.StringIO()
    write_events(iter(EVENTS[:1]), file, ZONE)
    assert file.getvalue() == HEADER + "2026-03-14T07:00:05+01:00,kettle,on\n"


def test_a_capture_of_the_simulated_flat_gives_the_events_that_were_lived(read):
    events = list(resident.live(date(2026, 10, 22), date(2026, 10, 27), ZONE))
    capture = "".join(captured(each.payload.decode(), each.time, each.topic) for each in messages_for(events))
    heard = read(capture, read_events, config_of(resident.DEVICES))
    assert len(heard) == len(events)
    assert set(heard) == set(events)


def test_a_damaged_file_is_read_or_refused_and_never_crashes(read):
    random = Random(3)
    samples = [
        CLEAN,
        HISTORY,
        rows("March 14, 2026 7:30 PM +01:00", "14/03/26 19:30:00.5 CET", "46095.8", "2026-10-25 02:30"),
        "time;device;watts\n14.03.2026 07:00;kettle;2.140,5\n",
        captured({"power": 2000}) * 2,
    ]
    pieces = [*'",;:\n\r\0.+-/{[\\ TZ09٣²', "9" * 12, "0001", "9999", "1e999", "null", "\\ud800", "24:00", "+99"]
    outcomes = set()
    for _ in range(600):
        text = random.choice(samples)
        for _ in range(random.randint(1, 3)):
            place = random.randrange(len(text))
            text = text[:place] + random.choice(pieces) + text[place + random.randint(0, 4) :]
        try:
            times = [event.time for event in read(text, read_events)]
            assert times == sorted(times)
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
