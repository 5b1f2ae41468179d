"""What each screen shows. Every method returns the values for the template of its name."""

import logging
from datetime import date, timedelta
from typing import Any

from flask import abort, request
from sqlalchemy.exc import DBAPIError

from gateway.config.settings import Config
from gateway.model.days import DayRecord
from gateway.model.time import Month, local_date
from gateway.monitor.overview import uncovered
from gateway.store.reader import Reader, reading
from gateway.web import spiral
from gateway.web.activity import first_day, places
from gateway.web.backend import Backend
from gateway.web.day_types import Types, cells, dendrogram, silhouette_plot, weeks
from gateway.web.device_health import health
from gateway.web.month_charts import MONTHS_SHOWN, chi2_plot, slot_text, uses_over_slots
from gateway.web.rendering import Words
from gateway.web.report import recorded_months, usual_first
from gateway.web.trends import MEASURES, months_between
from gateway.web.usual_day import compare_day

ALERTS_A_PAGE, ANSWERS_SHOWN = 20, 50
EARLIEST_DAY = date(1970, 1, 1)
Values = dict[str, Any]

log = logging.getLogger(__name__)


class Screens:
    """Made for one request."""

    def __init__(self, config: Config, backend: Backend, words: Words) -> None:
        self._config, self._backend, self._words = config, backend, words
        self.status, self.time = backend.status(), backend.now()
        self.today = local_date(self.time, config.zone)

    def now(self) -> Values:
        """An alert must be seen and answered even while the history cannot be read."""
        try:
            with reading(self._config.data_dir) as reader:
                comparison = compare_day(self._config, reader, self._words, self.today, self.time)
        except DBAPIError as error:
            log.warning("The page cannot read the history: %s", error.orig)
            comparison = None
        return {"comparison": comparison, "uncovered": uncovered(self._config)}

    def days(self) -> Values:
        config, words = self._config, self._words
        choices = places(config, words)
        place = next((each for each in choices if request.args.get("place") in each.devices), None)
        with reading(config.data_dir) as reader:
            began = self._began(reader)
            month = self._month(began, default=Month.of(max(began, self.today - timedelta(days=2))))
            memory = reader.learnt().days
            types = Types(memory)
            shown = cells(config, reader, words, types, month.first_day, month.last_day, self.today)
            last = self.today if month >= Month.of(self.today - timedelta(days=2)) else month.last_day
            first = max(began, last - timedelta(days=spiral.DAYS - 1))
            devices = place.devices if place else [key for each in choices for key in each.devices]
            clock = spiral.spiral(config, reader, devices, first, last, self.time)
        return {
            **self._paging(month, began),
            "weeks": weeks(month, shown),
            "memory": memory,
            "types": types,
            "places": choices,
            "place": place,
            "spiral": clock,
            "silhouettes": silhouette_plot(memory, types, words) if memory.clustered else None,
            "dendrogram": dendrogram(memory, types) if memory.merges else None,
        }

    def day(self, text: str) -> Values:
        config, words = self._config, self._words
        try:
            day = date.fromisoformat(text)
        except ValueError:
            abort(404)
        with reading(config.data_dir) as reader:
            began = self._began(reader)
            if not EARLIEST_DAY <= day <= self.today:
                abort(404)
            types, record = Types(reader.learnt().days), next(iter(reader.days(day, day)), None)
            cell = cells(config, reader, words, types, day, day, self.today)[0]
            record = DayRecord(day=day) if cell.style in ("set-aside", "blank") else record
            return {
                "day": day,
                "month": Month.of(day),
                "earlier": day - timedelta(days=1) if day > began else None,
                "later": day + timedelta(days=1) if day < self.today else None,
                "cell": cell,
                "record": record,
                "kind": types.of(record) if record and not record.unusual else None,
                "measures": MEASURES,
                "comparison": compare_day(config, reader, words, day, self.time),
            }

    def months(self) -> Values:
        config = self._config
        with reading(config.data_dir) as reader:
            began = self._began(reader)
            latest = [Month.parse(record.month) for record in reader.months(1)]
            month = self._month(began, default=min([*latest, Month.of(self.today)]))
            records = list(reader.months_from(month.plus(1 - MONTHS_SHOWN), month))
            record = records[-1] if records and records[-1].month == str(month) else None
            references = reader.learnt().routine.references
            in_force = [each for each in references if each.first_day <= str(month.last_day)] or references[:1]
            slots = record.slots if record and record.slots else in_force[-1].slots if in_force else []
            earliest, last = recorded_months(config, reader, self.today)
            return {
                **self._paging(month, began),
                "record": record,
                "records": records,
                "reference": in_force[-1] if in_force else None,
                "uses": uses_over_slots(config, reader, self._words, month, slots, self.time),
                "chi2": chi2_plot(records, self._words),
                "slot_text": slot_text,
                "report_months": list(months_between(earliest, last)),
                "report_first": usual_first(earliest, last),
            }

    def alerts(self) -> Values:
        before = request.args.get("before", type=int)
        with reading(self._config.data_dir) as reader:
            alerts = reader.alerts(ALERTS_A_PAGE + 1, before if before and 0 < before < 2**63 else None)
        return {"alerts": alerts[:ALERTS_A_PAGE], "more": len(alerts) > ALERTS_A_PAGE}

    def alert(self, number: int) -> Values:
        with reading(self._config.data_dir) as reader:
            return {"alert": reader.alert(number) or abort(404)}

    def answers(self) -> Values:
        with reading(self._config.data_dir) as reader:
            return {
                "answers": reader.answers(ANSWERS_SHOWN),
                "types": Types(reader.learnt().days),
                "next_week": self.today + timedelta(days=7),
            }

    def devices(self) -> Values:
        states, unseen = self._backend.devices(), self._backend.unseen()
        with reading(self._config.data_dir) as reader:
            alerts = reader.open_alerts()
        return {"devices": health(self._config, self._words, states, unseen, alerts, self.status.seeing)}

    def _began(self, reader: Reader) -> date:
        return min(first_day(reader, self._config.zone) or self.today, self.today)

    def _month(self, began: date, default: Month) -> Month:
        month = request.args.get("month", default, type=Month.parse)
        return min(max(month, Month.of(began)), Month.of(self.today))

    def _paging(self, month: Month, began: date) -> Values:
        return {
            "month": month,
            "earlier": month.plus(-1) if month > Month.of(began) else None,
            "later": month.plus(1) if month < Month.of(self.today) else None,
        }
