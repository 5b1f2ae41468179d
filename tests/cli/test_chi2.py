import argparse
import json

import pytest

from gateway.cli import chi2
from gateway.model.errors import InputError

TABLE = "Month,Morning kettle,Evening kettle,Toaster,Out\nJuly,15,18,21,57\nAugust,17,0,15,67\nJanuary,17,5,9,70\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, as_json=True):
        path = tmp_path / "counts.csv"
        path.write_text(text)
        assert chi2.run(argparse.Namespace(file=path, json=as_json)) == 0
        lines = capsys.readouterr().out.splitlines()
        return [json.loads(line) for line in lines] if as_json else lines

    return run


def test_each_later_row_is_tested_against_the_first(run):
    august, january = run(TABLE)
    assert august == {
        "label": "August",
        "chi2": pytest.approx(19.31, abs=0.01),
        "df": 3,
        "threshold": pytest.approx(7.81, abs=0.01),
        "significant": True,
        "confident": True,
        "driver": "Evening kettle",
    }
    assert january["chi2"] == pytest.approx(13.16, abs=0.01)


def test_the_readable_form_names_the_driver(run):
    assert "19.31  df 3  threshold 7.81  significant, mostly from column 'Evening kettle'" in run(TABLE, False)[1]


@pytest.mark.parametrize(
    "text",
    [
        "Participant 8\n\n" + TABLE,
        "Exported,2026-08-01,by,the office,,\nParticipant 8\n" + TABLE,
        TABLE.replace(",", ";").replace("57", "57,0"),
        TABLE.replace("\n", ",,\n"),
        TABLE.replace("Month", ""),
        TABLE.replace("Out\n", "Out\n-,uses,uses,uses,uses\n"),
        TABLE + "Total,49,23,45,194\n",
        TABLE.replace("Out", "Out,Total").replace("57", "57,111").replace("67", "67,99").replace("70", "70,101"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_result(run, text):
    assert run(text) == run(TABLE)


def test_thousands_may_be_set_off_by_a_space(run):
    assert run(TABLE.replace("57", "1 057")) == run(TABLE.replace("57", "1057"))


def test_columns_may_be_numbered_as_in_the_paper(run):
    assert len(run(TABLE.replace("Morning kettle,Evening kettle,Toaster,Out", "1,2,3,4"))) == 2


def test_a_month_without_uses_has_no_statistic(run):
    empty = run(TABLE + "February,0,0,0,0\n")[-1]
    assert (empty["chi2"], empty["significant"], empty["confident"]) == (None, False, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("67", "-67"), "line 3, column 'Out': '-67' is not a count"),
        (TABLE.replace("67", "6.7"), "not a count"),
        (TABLE.replace("67", "nan"), "not a count"),
        (TABLE.replace("57", "many"), "line 2, column 'Out'"),
        (TABLE.replace("67", "1.000"), "without separators"),
        (TABLE.replace(",67", ""), "line 3: 4 cells, but the header has 5"),
        (TABLE.replace("67", "67,1"), "line 3: 6 cells, but the header has 5"),
        (TABLE.partition("\n")[2], "line 1: .* add a header"),
        (TABLE.replace("15,18,21,57", "0,0,0,0"), "the reference row has no uses"),
        ("Month,a,b\nJuly,1,2\n", "at least one later row"),
        ("", "expected a header"),
    ],
)
def test_a_bad_table_is_refused_with_place_and_cause(run, text, message):
    with pytest.raises(InputError, match=message):
        run(text)
