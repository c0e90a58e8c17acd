import shutil
from io import BytesIO
from pathlib import Path

import fastavro
import pytest

from modulo7 import read
from modulo7.errors import ReadError, UsageError
from modulo7.exporting import archive
from modulo7.exporting.archive import Record, read_archive, write_archive
from tests.tunes import abc_tune

FORMAT_1 = Path(__file__).with_name("format-1.avro")


def stored(library):
    return {hit["_id"]: hit["_source"] for hit in library._database.songs.scan({})}


def as_bytes(records):
    write_archive(file := BytesIO(), records)
    return file.getvalue()


def test_a_database_is_restored_whole_and_never_doubled(tunes, tunes_folder, library, tmp_path):
    count = tunes.export(path := tmp_path / "songs.avro")
    assert library.index(path).added == count
    assert library.index(path).unchanged == count
    assert library.index(tunes_folder).unchanged == count
    assert library.index(tmp_path, prune=True).skipped == 1
    assert stored(library) == stored(tunes)


def test_a_condition_or_a_query_chooses_the_songs(tunes, tmp_path):
    assert tunes.export(tmp_path / "a.avro", where="title = 'Bruder Jakob'") == 1
    tunes.export(tmp_path / "b.avro", query=(query := "select abc order by title limit 2"))
    assert [song.title for song in read(tmp_path / "b.avro")] == [hit.title for hit in tunes.sql(query)]
    with pytest.raises(UsageError, match="lists songs"):
        tunes.export(tmp_path / "c.avro", query="select count(*)")


def test_another_version_is_kept_and_reported(library, tmp_path):
    (tune := tmp_path / "tune.abc").write_text(abc_tune("Old"))
    library.index(tune)
    library.export(path := tmp_path / "songs.avro")
    tune.write_text(abc_tune("Newer"))
    library.index(tune)
    assert "another version of “Newer”" in library.index(path).failed[0].reason
    assert [song["title"] for song in stored(library).values()] == ["Newer"]


def test_format_1_restores_with_its_columns_and_survives_pruning(library, tmp_path):
    first, *others = read_archive(FORMAT_1)
    first.facts["provenance"]["attached"] = {"catalogue": {"shelf": "B7"}}
    (path := tmp_path / "later.avro").write_bytes(as_bytes([first, Record("dance", {})]))
    assert library.index(shutil.copy(FORMAT_1, tmp_path)).added == 1 + len(others) == 5
    report = library.index(path)
    assert report.updated == 1
    assert "'dance' need a newer Modulo7" in report.failed[0].reason
    assert library.index(tmp_path, prune=True).removed == 0
    assert [hit.title for hit in library.sql("select * where shelf = 'B7'")] == [first.song().title]
    assert next(song for song in read(FORMAT_1) if song.title == "Bruder Jakob").notes.pitches[1] == 67


def test_no_cut_passes_as_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "_BLOCK_BYTES", 1)
    whole, path = as_bytes(list(read_archive(FORMAT_1))[:2]), tmp_path / "cut.avro"
    for size in range(4, len(whole)):
        path.write_bytes(whole[:size])
        with pytest.raises(ReadError, match="cut short"):
            read(path)


def test_other_files_are_named_for_what_they_are(library, tmp_path, monkeypatch):
    fastavro.writer(foreign := BytesIO(), "string", ["x"])
    with monkeypatch.context() as patch:
        patch.setattr(archive, "FORMAT", 99)
        newer = as_bytes([])
    for content, cause in [
        (b"", "not an Avro"),
        (foreign.getvalue(), "not an archive"),
        (newer, "format 99"),
    ]:
        (path := tmp_path / "other.avro").write_bytes(content)
        assert cause in library.index(path).failed[0].reason
    assert library._database.find() is None
