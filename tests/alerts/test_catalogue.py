import re
from pathlib import Path
from string import Formatter

import pytest

import gateway
from gateway.alerts.wording import Wording, subject
from gateway.model.time import DAY
from tests.flats import config_of

SOURCE = Path(gateway.__file__).parent
SUBJECTS = sorted(path.stem for path in (SOURCE / "alerts" / "catalogue").glob("*.toml"))


def blanks(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("name", SUBJECTS)
def test_every_entry_has_both_languages_with_the_same_blanks(name):
    for key, entry in subject(name).items():
        for form in (entry, entry.get("one", entry)):
            assert blanks(form["en"]) == blanks(form["de"]), key


def test_every_phrase_that_the_source_names_is_in_the_catalogue():
    named = [
        found for path in SOURCE.rglob("*.py") for found in re.findall(r'phrase\(\s*"(\w+)\.(\w+)"', path.read_text())
    ]
    assert named
    assert [f"{name}.{key}" for name, key in named if key not in subject(name)] == []


@pytest.mark.parametrize("name", SUBJECTS)
def test_no_german_duration_lacks_its_dative(name):
    wrong = re.compile(r"\b(seit|vor|nach|in|mit|von|bei|zu) ((höchstens|mindestens|etwa) )?\{\w+:duration", re.I)
    forms = [form for entry in subject(name).values() for form in (entry, entry.get("one", entry))]
    assert [form["de"] for form in forms if wrong.search(form["de"])] == []


def test_days_and_a_single_day_read_naturally():
    german, english = Wording(config_of(), "de"), Wording(config_of())
    assert "Seit 3 Tagen gab" in german("silence.not_moving", wait=3 * DAY)
    assert "höchstens 7 Tage lang" in german("answers.too_long", limit=7 * DAY)
    visit = english("answers.visitors", by="Anna", since="2026-03-05", until="2026-03-05", count=1)
    assert visit.startswith("Anna has noted visitors on Thursday 5 March.")
