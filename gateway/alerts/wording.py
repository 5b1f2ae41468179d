"""Phrases into sentences, from the catalogue.

The key `silence.not_up` is the table `[not_up]` in `catalogue/silence.toml`, with one text for each language. A blank
names its value and how to show it:

    {x}           text, a phrase, or a list of phrases joined with "and"
    {x:number}    12 or 2.5             {x:percent}   a share: 0.4 is 40%
    {x:duration}  seconds: 1 h 50 min   {x:clock}     seconds since midnight: 07:40
    {x:time}      an instant: 07:40     {x:moment}    an instant: Tuesday 3 March at 07:40
    {x:day}       an ISO date           {x:month}     2026-07: July 2026
    {x:device}    a device's key: the kettle (German: nominative)
    {x:where}     a device's key: in the kitchen
    {x:dative}    a duration after "seit", "vor", "nach", "in" or "mit": 3 Tagen
    {x:room}      a room's name: in the kitchen

An entry that has `one.en` and `one.de` uses them where its value `count` is 1.
"""

import tomllib
from collections.abc import Iterable
from datetime import date
from functools import cache
from importlib import resources
from string import Formatter
from typing import Any

from gateway.config.settings import Config, DeviceKind, Language
from gateway.model.findings import Phrase, phrase
from gateway.model.rooms import RoomType, plain_name
from gateway.model.time import DAY, HOUR, MINUTE, Month, clock_text, local_date, second_of_day


@cache
def subject(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files("gateway.alerts") / "catalogue" / f"{name}.toml").read_text("utf-8"))


class Wording(Formatter):
    def __init__(self, config: Config, language: Language | None = None) -> None:
        self.language = language or config.home.language
        self._config = config

    def __call__(self, key: str, /, **values: Any) -> str:
        name, _, entry_name = key.partition(".")
        entry = subject(name)[entry_name]
        if values.get("count") == 1:
            entry = entry.get("one", entry)
        return self.vformat(entry[self.language], (), values)

    def say(self, what: Phrase) -> str:
        return self(what.key, **what.values)

    def sentences(self, phrases: Iterable[Phrase]) -> str:
        return " ".join(text[:1].upper() + text[1:] for text in map(self.say, phrases))

    @property
    def home(self) -> str:
        return self._config.home.label or self._config.home.name

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec:
            return str(getattr(self, format_spec)(value))
        if isinstance(value, list):
            return self.listed([self.say(each) for each in value])
        return self.say(value) if isinstance(value, Phrase) else str(value)

    def listed(self, parts: list[str]) -> str:
        if len(parts) < 2:
            return "".join(parts)
        return self("words.and", first=", ".join(parts[:-1]), last=parts[-1])

    def number(self, value: float) -> str:
        text = f"{value:.0f}" if abs(value) >= 10 else f"{value:.1f}".removesuffix(".0")
        return text.replace(".", self("words.decimal_mark"))

    def percent(self, share: float) -> str:
        return self("words.percent", value=round(share * 100))

    def dative(self, seconds: float) -> str:
        return self.duration(seconds, days="words.days_dative")

    def duration(self, seconds: float, days: str = "words.days") -> str:
        seconds = abs(seconds)
        if seconds >= 2 * DAY:
            return self(days, count=round(seconds / DAY))
        step = MINUTE if seconds < HOUR else 5 * MINUTE
        hours, minutes = divmod(round(seconds / step) * step // MINUTE, 60)
        return " ".join([f"{hours} h"] * bool(hours) + [f"{minutes} min"] * bool(minutes or not hours))

    def clock(self, second: float) -> str:
        return clock_text(second)

    def time(self, instant: float) -> str:
        return clock_text(second_of_day(instant, self._config.zone))

    def moment(self, instant: float) -> str:
        return self("words.moment", day=self.day(local_date(instant, self._config.zone)), time=self.time(instant))

    def day(self, day: str | date) -> str:
        day = date.fromisoformat(str(day))
        weekday = self("words.weekdays").split()[day.weekday()]
        return self("words.day", weekday=weekday, number=day.day, month=self._month_name(day.month))

    def month(self, month: str | Month) -> str:
        month = Month.parse(str(month))
        return f"{self._month_name(month.number)} {month.year}"

    def device(self, key: str) -> str:
        device = self._config.devices.get(key)
        if device is None:
            return self("words.former_device")
        if device.label:
            return device.label
        if device.kind is DeviceKind.PLUG:
            name = self._config.appliance(key).name
            known = name in subject("appliances")
            return (
                self(f"appliances.{name}") if known else self("words.appliance", name=_spaced(device.appliance or key))
            )
        if device.kind is DeviceKind.MOTION:
            return self("words.motion_sensor", device=key)
        if plain_name(key) in subject("doors"):
            return self(f"doors.{plain_name(key)}")
        return self("words.exit_door" if device.exit else "words.door", device=key)

    def where(self, key: str) -> str:
        device = self._config.devices.get(key)
        if device and device.room:
            return self.room(device.room)
        room_type = self._config.room_type(key) if device else RoomType.OTHER
        return self("words.in_the_home") if room_type is RoomType.OTHER else self.room(room_type)

    def room(self, name: str) -> str:
        known = plain_name(name) in subject("rooms")
        return self(f"rooms.{plain_name(name)}") if known else self.say(phrase("words.in_room", name=_spaced(name)))

    def _month_name(self, number: int) -> str:
        return self("words.months").split()[number - 1]


def _spaced(name: str) -> str:
    return name.replace("_", " ")
