import csv
import json

from tests.features.fields_page import PAGE, current_page


def test_the_manual_is_current():
    assert PAGE.read_text(encoding="utf-8") == current_page(), "run python -m tests.features.fields_page"


def test_json_needs_no_server_and_no_numba(cli):
    done = cli("fields", "--format", "json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    listed = json.loads(done.stdout)
    assert list(listed) == ["fields", "sources", "measures", "notations"]
    max_range = next(field for field in listed["fields"] if field["name"] == "max_range")
    assert (max_range["type"], max_range["aliases"][0]) == ("integer", "maxrangeofsong")
    assert " numba" not in done.stderr


def test_csv_and_table(cli):
    rows = csv.DictReader(cli("fields", "--format", "csv").stdout.splitlines())
    expected = {("field", "satb"), ("source", "midi"), ("measure", "melody"), ("notation", "notes")}
    assert expected <= {(row["kind"], row["name"]) for row in rows}
    table = cli("fields").stdout
    assert all(word in table for word in ("maxrangeofsong", ".krn", "Measures", "C4 D4"))
