import re
from pathlib import Path
from string import Formatter

import pytest

import gateway
from gateway.alerts.wording import subject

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
