import csv
import json

import pytest

HEAVY = {"numba", "music21", "torch", "librosa", "sentence_transformers"}


def test_json_results(cli, tunes):
    answer = json.loads(
        cli("melody", "E4 E4 F4 G4 G4 F4 E4 D4", "--format", "json", "--limit", 1, on=tunes).stdout
    )
    (hit,) = answer["hits"]
    assert (hit["title"], hit["score"], hit["match"]["bars"], hit["fields"]["source"]) == (
        "Ode to Joy",
        1,
        [1, 2],
        "midi",
    )
    assert answer["total"] >= 1


def test_a_table_keeps_text_as_text_and_says_when_it_shows_only_some(cli, tunes):
    done = cli("sql", "select * limit 2", on=tunes)
    assert "=SUM(1) <b>Psalm 23</b> [red]" in done.stdout
    assert "Showing 2 of 67 songs" in done.stderr


def test_csv_is_safe_in_a_spreadsheet(cli, tunes):
    (row,) = csv.DictReader(cli("search", "psalm", "--format", "csv", on=tunes).stdout.splitlines())
    assert (row["title"][:5], row["key"]) == ("'=SUM", "D dorian")


def test_similar_takes_a_tune_of_a_book(cli, tunes, tunes_folder):
    done = cli(
        "similar", f"{tunes_folder / 'book.abc'}#3", "--where", "key = G", "--format", "json", on=tunes
    )
    assert json.loads(done.stdout)["hits"][0]["title"] == "Frère Jacques"


def test_inspect_and_translate_need_no_server(cli, tunes_folder, tmp_path):
    home = {"MODULO7_HOME": str(tmp_path / "home")}
    songs = json.loads(cli("inspect", tunes_folder / "book.abc", "--format", "json", env=home).stdout)
    assert [songs[3][name] for name in ("key", "time_signature", "lyrics")] == ["F# minor", "6/8", None]
    assert songs[3]["voices"][0]["onsets"][:3] == [0, 0.5, 1.5]
    assert '"gt": 0.61' in cli("translate", "select mp3 where powerindex > 0.61", env=home).stdout
    assert not (tmp_path / "home").exists()


def test_index_stores_the_good_files_and_fails_for_the_bad(cli, library, tunes_folder, tmp_path):
    (tmp_path / "empty.mid").touch()
    done = cli("index", tunes_folder / "book.abc", tmp_path, "--format", "json", on=library)
    assert (done.returncode, json.loads(done.stdout)["added"]) == (1, 5)
    assert "empty.mid" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["sql", "select * where powrindex > 1"], 2, "power_index"),
        (["sql", "select *", "--db", "nothing_here"], 2, "no database"),
        (["search", "bach", "--limt", "3"], 2, "--limt"),
        (["search", "bach", "--limit", "-1"], 2, "limit"),
        (["index", "nowhere"], 2, "nowhere"),
        (["inspect", "nowhere.abc"], 1, "no such file"),
    ],
)
def test_failures(cli, tunes, arguments, code, cause):
    done = cli(*arguments, on=tunes)
    assert done.returncode == code
    assert cause in done.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["sql", "select * where power_index > 0.3"]])
def test_light_commands_import_nothing_heavy(cli, tunes, arguments):
    done = cli(*arguments, on=tunes, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "click" in imported
    assert not imported & HEAVY


def test_node_status_starts_nothing(cli, tmp_path):
    done = cli("node", "status", "--format", "json", env={"MODULO7_HOME": str(tmp_path)})
    assert json.loads(done.stdout)["running"] is False
