import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7 import Library
from modulo7.errors import QueryError, UsageError
from modulo7.indexer.catalogue_file import read_catalogue
from modulo7.indexer.catalogue_values import AmbiguousNumberError, as_numbers

CLEAN = "file,artist,shelf mark\nair.abc,Antonín Dvořák,007\nbook.abc,Renée Müller,12\n"


def tune(number, title):
    return f"X:{number}\nT:{title}\nL:1/4\nK:G\nGABc|d4|\n\n"


@pytest.fixture
def music(tmp_path):
    files = {
        "air.abc": tune(1, "Air"),
        "book.abc": tune(10, "First") + tune(20, "Second"),
        "a/same.abc": tune(1, "Left"),
        "b/same.abc": tune(1, "Right"),
        "b/Cafe\u0301.abc": tune(1, "Cafe"),
    }
    for name, text in files.items():
        (path := tmp_path / "music" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "music"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "catalogue.csv").write_bytes(text.encode(encoding))
        return path

    return save


def titles(library, condition):
    return [hit.title for hit in library.sql(f"select * where {condition}")]


def test_columns_become_fields_and_last(library, music, saved, cli, url):
    catalogue = saved(
        "File;Tune;Title;Year;Genre;Shelf Mark;Plays;Rating;Key;Notes\n"
        "AIR;;Slow Air;c. 1724;folk, Irish;007;9;3,5;Bb;=from Donegal\n"
        "book.abc;20;;;;;100;;;\n"
        "book.abc;;;1900;folk;012;10;n/a;;\n"
        "b\\Café.abc;;;;;;;4;;\n"
        "same.abc;;;1;;;;;;\n"
        "gone.abc;;;;;;;;;\n"
        "book.abc;2;;;;;1;;;\n"
        "a/same.abc;;One;;;;;;;\n"
        f"{music}/a/same.abc;;Other;;;;;;;\n"
    )
    report = library.index(music, metadata=catalogue)
    assert (report.catalogued, report.failed) == (4, [])
    assert [row.line for row in report.unmatched] == [6, 7, 8, 9, 10]
    assert "catalogue_key" in report.notes[0]

    def check():
        assert titles(library, "plays > 8 order by plays desc") == ["Second", "First", "Slow Air"]
        assert titles(library, "shelf mark = '007' and year = 1724 and genres = irish") == ["Slow Air"]
        assert titles(library, "key = G and catalogue_key = Bb and rating < 3.6") == ["Slow Air"]
        groups = library.sql("select count(*) group by genre")
        assert {g.title: g.fields["count"] for g in groups} == {"folk": 3, "Irish": 1, "": 3}

    check()
    for text in ("donegal", "shelf_mark:007", "plays:<10", "genre:irish"):
        (hit,) = library.search(text)
        assert (hit.fields["plays"], hit.fields["genres"]) == (9, ["folk", "Irish"])
    assert [hit.title for hit in library.melody("G4 A4 B4 C5", where="plays = 100", exact=True)] == ["Second"]
    with Library(db="test_no_such", url=url) as other:
        assert other.sql(f"select * from {library.settings.db} where plays = 9").total == 1
    (row,) = csv.DictReader(
        io.StringIO(cli("sql", "select * where plays = 9", "--format=csv", on=library).stdout)
    )
    assert (row["shelf_mark"], row["notes"], row["genres"]) == ("007", "'=from Donegal", "folk; Irish")
    assert "shelf_mark" in cli("fields", on=library).stdout

    again = json.loads(cli("index", "--metadata", catalogue, "--format=json", on=library).stdout)
    assert (again["catalogued"], again["unmatched"][0]["line"]) == (0, 6)
    (music / "air.abc").write_text(tune(1, "Edited air"))
    assert library.index(music).updated == 1
    library.reindex()
    check()


def test_a_later_catalogue_of_another_type_loses_nothing(library, music, saved):
    library.index(music, metadata=saved("file,box,room\nair,7,north\n"))
    (cafe,) = library.search("cafe")
    report = library.index(metadata=saved(f"song id,box\n{cafe.id},7b\n"))
    assert "compares as text" in report.notes[0]
    assert titles(library, "box like '7%'") == ["Air", "Cafe"]
    assert titles(library, "box = 7 and room = north") == ["Air"]
    with pytest.raises(QueryError, match="Did you mean 'room'"):
        library.sql("select * where rooom = north")
    with pytest.raises(UsageError, match="limit is 100"):
        library.index(metadata=saved("file," + ",".join(f"c{n}" for n in range(99))))


def test_translating_needs_no_server():
    with Library() as library:
        assert "year" in str(library.translate("select * where year > 1900"))
        with pytest.raises(QueryError, match="none is called"):
            library.translate("select * where plays > 1")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        ('"Our 12" records, 2020\n,,\n' + CLEAN.replace("\n", ",,\r\r"), "utf-8"),
        (CLEAN.replace("file,artist,shelf mark", " File Name , ARTIST ,Shelf-Mark"), "utf-8"),
    ],
)
def test_saved_forms_agree(saved, text, encoding):
    catalogue = read_catalogue(saved(text, encoding))
    assert catalogue.columns == ["artist", "shelf_mark"]
    assert [(row.file, *row.cells) for row in catalogue.rows] == [
        ("air.abc", "Antonín Dvořák", "007"),
        ("book.abc", "Renée Müller", "12"),
    ]


def test_odd_headers_get_predictable_names(saved):
    catalogue = read_catalogue(saved("ID,path,note,Note,,tempo,score\n17,a,b,c,d,e,f\n18,a,b,c,d,e,f,g\n"))
    expected = ["catalogue_id", "note", "note_2", "catalogue_5", "catalogue_tempo", "catalogue_score"]
    assert catalogue.columns == expected
    assert [row.line for row in catalogue.unusable] == [3]


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no header"), ('file,a\nx,1\ny,"2\nz,3\n', "line 3"), ("PK\3\4", "workbook")]
)
def test_bad_files_name_the_cause(saved, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_catalogue(saved(text))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", "-2.50", "?"], [1, -2.5]),
        (["1.234,5", "2,000"], [1234.5, 2]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1.234"], [1.234]),
        (["３．５", "1\u00a0200", "#DIV/0!"], [3.5, 1200]),
        (["10²"], []),
        (["007", "8"], []),
        (["1234567890123456"], []),
    ],
)
def test_numbers(cells, numbers):
    assert list((as_numbers(cells, ",") or {}).values()) == numbers


def test_an_ambiguous_number_is_not_guessed():
    with pytest.raises(AmbiguousNumberError):
        as_numbers(["1,234", "5"], ";")


@given(st.lists(st.text('ab ,;\t"\n|', max_size=6), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_csv_writes_is_read_back(tmp_path_factory, cells, separator):
    with (path := tmp_path_factory.getbasetemp() / "written.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("file", "note"), *(("x", cell) for cell in cells)])
    assert [row.cells for row in read_catalogue(path).rows] == [(cell.strip(),) for cell in cells]
