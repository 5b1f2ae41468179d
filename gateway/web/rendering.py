"""Templates into HTML, for the page and the report alike. Everything that is put in is escaped."""

from datetime import date
from functools import cache
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from gateway import __version__
from gateway.alerts.wording import Wording, subject
from gateway.model.rooms import plain_name
from gateway.model.time import Month, local_date

_TEMPLATES = Environment(
    loader=PackageLoader("gateway.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


class Words(Wording):
    """Adds the short forms that headings, tables and charts need."""

    def page(self, entry: str, /, **values: Any) -> str:
        return self(f"page.{entry}", **values)

    def capital(self, text: str) -> str:
        return text[:1].upper() + text[1:]

    def name(self, key: str) -> str:
        """A device without its article: "Kettle"."""
        article, _, rest = (text := self.device(key)).partition(" ")
        return self.capital(rest if rest and article in self.page("articles").split() else text)

    def duration(self, seconds: float, days: str = "words.days") -> str:
        return super().duration(seconds, days).replace(" ", "\N{NO-BREAK SPACE}")

    def decimal(self, value: float) -> str:
        return f"{value:.2f}".replace(".", self("words.decimal_mark"))

    def short_month(self, month: Month) -> str:
        return self._month_name(month.number)[:3]

    def via(self, way: str) -> str:
        entry = f"via_{plain_name(way)}"
        return self.page(entry) if entry in subject("page") else self.page("via_other", via=way)

    def date_of(self, instant: float) -> date:
        return local_date(instant, self._config.zone)

    def full_date(self, day: date) -> str:
        return self.page("date", number=day.day, month=Month.of(day))


def render(template: str, words: Words, /, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(w=words, t=words.page, version=__version__, **values)


@cache
def static_text(name: str) -> str:
    return (resources.files("gateway.web") / "static" / name).read_text("utf-8")
