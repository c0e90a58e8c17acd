"""One song for each track of the Million Song Dataset, however its files arrive."""

import pytest

from modulo7.indexer import tracks
from modulo7.indexer.pruning import delete
from modulo7.indexer.reindex import reindex
from modulo7.indexer.restore import archive, matching
from modulo7.indexer.stored import ingredients
from modulo7.indexer.track_work import song_id
from tests.conftest import scratch_library
from tests.indexer.test_indexing import counts
from tests.readers.test_msd import ONE, THREE, TWO, write_analysis, write_bags, write_tags

FIELDS = ("title", "source", "lyrics", "genres", "tags", "artist", "year", "confidence")
JOINED = {
    ONE: ("Heard", "mp3", "love love", ["Folk", "Blues"], ["soul", "slow sad"], "Zoë", 1969, 1),
    TWO: (TWO, "lyrics", "sea", None, None, None, None, None),
}


@pytest.fixture
def folder(tmp_path):
    (msd := tmp_path / "msd").mkdir()
    write_analysis(msd / "a.h5", ONE)
    write_bags(msd / "b.txt", f"{ONE},7,1:2", f"{TWO},8,3:1")
    (msd / "c.cls").write_text(f"{ONE}\tFolk\tBlues\n{THREE}\tJazz\n")
    write_tags(msd / "d.json", ONE)
    return msd


def sources(library):
    return list(matching(library._database.songs, {"match_all": {}}))


def stored(library):
    return {song["track_id"]: tuple(map(song.get, FIELDS)) for song in sources(library)}


def test_labels_wait_for_their_track_and_lost_rows_go(library, folder, monkeypatch):
    monkeypatch.setattr(tracks, "_SMALL_FILE_BYTES", 0)
    report = library.index([folder / "c.cls", folder / "d.json"])
    assert (counts(report), report.waiting) == ((0, 0, 0, 0), 2)
    assert counts(library.index(folder / "b.txt")) == (2, 0, 0, 0)
    assert counts(library.index(folder / "a.h5")) == (0, 1, 0, 0)
    assert stored(library) == JOINED
    report = library.index(folder, prune=True)
    assert (counts(report), report.waiting) == ((0, 0, 2, 0), 1)
    delete(library._database.songs, [song_id(ONE)])
    write_bags(folder / "b.txt", f"{ONE},7,1:2", f"{THREE},9,2:1")
    assert counts(library.index(folder)) == (2, 0, 0, 1)
    assert stored(library) == {ONE: JOINED[ONE], THREE: (THREE, "lyrics", "babi", ["Jazz"], *[None] * 4)}


def test_tracks_survive_a_reindex_and_an_archive(library, url, folder, tmp_path):
    assert counts(library.index(folder)) == (2, 0, 0, 0)
    reindex(library._database)
    assert stored(library) == JOINED
    archive(sources(library), tmp_path / "all.avro", force=False)
    with scratch_library(url) as other:
        other.index(tmp_path / "all.avro")
        assert counts(other.index(folder / "d.json")) == (0, 0, 1, 0)
        assert stored(other) == JOINED
        assert {ingredients(song)[0].confidence for song in sources(other)} == {1, None}


def test_a_catalogue_prevails(library, folder, tmp_path):
    (tmp_path / "mine.csv").write_text(f"id,genres\n{song_id(TWO)},Shanty\n")
    library.index(folder / "b.txt", metadata=tmp_path / "mine.csv")
    (folder / "c.cls").write_text(f"{TWO}\tJazz\n")
    assert counts(library.index(folder / "c.cls")) == (0, 1, 0, 0)
    assert stored(library)[TWO][3] == ["Shanty"]
