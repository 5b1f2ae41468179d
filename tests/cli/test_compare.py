import argparse
import json
from datetime import date

import pytest
import yaml

from gateway.cli import compare
from gateway.cli.dendrogram import dendrogram
from gateway.demo.resident import DEVICES, Habits, live
from gateway.model.days import Merge
from gateway.model.errors import InputError
from gateway.recordings.events import write_events
from tests.flats import ZONE, settings_of


def home(folder, days=26, seed=0, devices=DEVICES, **habits):
    folder.mkdir()
    (folder / "home.yaml").write_text(yaml.safe_dump(settings_of({key: DEVICES[key] for key in devices})))
    events = live(date(2026, 5, 1), date(2026, 5, days), ZONE, seed, lambda day: Habits(goes_out=False, **habits))
    with (folder / "events.csv").open("w") as file:
        write_events([event for event in events if event.device in devices], file, ZONE)
    return folder


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("homes")
    return [
        home(root / "early-a", seed=1),
        home(root / "late-a", seed=2, shift_s=14400, days=30),
        home(root / "early-b", seed=3, devices=[key for key in DEVICES if key != "hall"]),
        home(root / "late-b", seed=4, shift_s=14400),
    ]


def run(folders, as_json=False):
    return compare.run(argparse.Namespace(folders=folders, json=as_json))


def test_like_homes_are_grouped_over_an_equal_number_of_days(folders, capsys):
    assert run(folders, as_json=True) == 0
    report = json.loads(capsys.readouterr().out)
    assert [each["cluster"] for each in report["homes"]] == [1, 2, 1, 2]
    assert [each["filled_in"] for each in report["homes"]] == [[], [], ["hall"], []]
    assert (report["days"], list(report["silhouettes"]), len(report["merges"])) == (19, ["2", "3"], 3)


def test_two_homes_get_a_dendrogram_and_no_groups(folders, capsys):
    run(folders[:2])
    output = capsys.readouterr().out
    assert "Grouping takes three homes or more" in output
    assert "─┘" in output


def test_the_dendrogram_joins_branches_at_their_heights():
    assert dendrogram(["a", "b", "c"], [Merge(0, 2, 2, 2), Merge(1, 3, 47, 3)])[:3] == [
        "b " + "─" * 47 + "┐",
        "a ──┬" + "─" * 44 + "┘",
        "c ──┘",
    ]


def test_one_folder_given_twice_is_refused(folders):
    with pytest.raises(InputError, match="different folders"):
        run([folders[0], folders[0]])


def test_a_folder_without_its_files_is_named(folders, tmp_path):
    with pytest.raises(InputError, match=f"{tmp_path}: expected a folder with a home.yaml"):
        run([folders[0], tmp_path])
    (tmp_path / "home.yaml").touch()
    with pytest.raises(InputError, match="expected one events CSV"):
        run([folders[0], tmp_path])


def test_a_short_recording_is_refused_by_name(folders, tmp_path):
    with pytest.raises(InputError, match="short: 5 whole days"):
        run([folders[0], home(tmp_path / "short", days=12)])


def test_homes_with_nothing_in_common_are_refused(tmp_path):
    with pytest.raises(InputError, match="compare homes with like devices"):
        run([home(tmp_path / "a", devices=["kitchen"]), home(tmp_path / "b", devices=["kettle"])])
