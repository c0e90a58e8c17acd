import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from modulo7.cluster import generations
from modulo7.cluster.connection import Connection
from modulo7.cluster.database import Database
from modulo7.cluster.generations import Generations, marks
from modulo7.cluster.songs import Write
from modulo7.errors import ClusterError, UsageError
from modulo7.indexer import reindex
from tests.tunes import abc_tune


@pytest.fixture
def folder(tmp_path, library):
    for title in "abc":
        (tmp_path / f"{title}.abc").write_text(abc_tune(title))
    library.index(tmp_path)
    return tmp_path


@pytest.fixture
def other(library, folder):
    """The same database, as another process sees it."""
    connection = Connection(library.settings)
    yield Database(connection, library.settings.db)
    connection.close()


def indexes(database):
    return list(marks(database.connection, f"{database.songs.name}.*"))


def titles(library):
    library._database.songs.refresh()
    return sorted(hit.title for hit in library.sql("select *"))


def delete(database, library, title):
    database.songs.write([Write(library.sql(f"select * where title = '{title}'")[0].id, None)])


def before(monkeypatch, step, action):
    """Do something once, just before a step of the reindex."""
    original = getattr(Generations, step)

    def patched(*arguments):
        monkeypatch.setattr(Generations, step, original)
        action()
        return original(*arguments)

    monkeypatch.setattr(Generations, step, patched)


def test_documents_come_back_the_same_and_searches_never_fail(library, folder, other):
    documents, old, done = [hit["_source"] for hit in other.songs.scan({})], indexes(other), Event()
    stream = other.songs.scan({}, size=1)
    first = next(stream)

    def search():
        totals = set()
        while not done.is_set():
            totals.add(len(library.sql("select *")))
        return totals

    with ThreadPoolExecutor() as pool:
        searching = pool.submit(search)
        try:
            assert library.reindex().songs == 3
        finally:
            done.set()
    assert searching.result() == {3}
    assert [hit["_source"] for hit in (first, *stream)] == documents
    assert len(indexes(other)) == 1
    assert indexes(other) != old
    assert library.melody("C4 D4 E4 F4 G4 A4").total == library.index(folder).unchanged == 3


def test_changes_during_the_copy_are_caught_up(library, folder, other, monkeypatch):
    def change():
        (folder / "a.abc").write_text(abc_tune("a again"))
        (folder / "d.abc").write_text(abc_tune("d"))
        library.index([folder / "a.abc", folder / "d.abc"])
        delete(other, library, "b")

    before(monkeypatch, "writes_blocked", change)
    library.reindex()
    assert titles(library) == ["a again", "c", "d"]


def test_a_writer_waits_for_a_slow_reindex(library, other, monkeypatch):
    monkeypatch.setattr(generations, "_BEAT_SECONDS", 0.1)
    monkeypatch.setattr(generations, "_SILENT_SECONDS", 1.5)
    verify, writing = reindex._Copy.verify, []

    def slowly(copy):
        writing.append(pool.submit(delete, other, library, "b"))
        time.sleep(2.5)
        assert not writing[0].done()
        verify(copy)

    monkeypatch.setattr(reindex._Copy, "verify", slowly)
    with ThreadPoolExecutor() as pool:
        library.reindex()
    writing[0].result()
    assert titles(library) == ["a", "c"]


def test_a_writer_undoes_a_silent_reindex_which_then_cannot_finish(library, other, monkeypatch):
    monkeypatch.setattr(generations, "_SILENT_SECONDS", 0.1)
    before(monkeypatch, "swap", lambda: delete(other, library, "b"))
    with pytest.raises(ClusterError, match="took over"):
        library.reindex()
    assert titles(library) == ["a", "c"]
    assert len(indexes(other)) == 1


@pytest.mark.parametrize("step", ["writes_blocked", "swap"])
def test_a_second_reindex_takes_over(library, other, monkeypatch, step):
    before(monkeypatch, step, lambda: reindex.reindex(other))
    with pytest.raises(ClusterError, match="took over"):
        library.reindex()
    delete(other, library, "b")
    assert titles(library) == ["a", "c"]
    assert len(indexes(other)) == 1


def test_a_writer_without_a_feature_marks_the_new_index_unfilled(library, other, monkeypatch):
    other.open_for_writing()
    library.reindex()
    monkeypatch.setattr("modulo7.cluster.database.feature_versions", dict)
    delete(other, library, "b")
    assert other.find().features == {}


def test_a_failing_feature_is_named_with_its_song(cli, library, other, tmp_path):
    (tmp_path / "faulty.py").write_text(
        "from modulo7.plugins import Feature\n"
        "FEATURE = Feature('faulty', 'number', 'Fails.', lambda song: 1 / (song.title != 'b'))"
    )
    (info := tmp_path / "faulty-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[modulo7.plugins]\nfaulty = faulty:FEATURE\n")
    old = indexes(other)
    done = cli("reindex", on=library, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1
    assert "“b”" in done.stderr
    assert "'faulty' failed (ZeroDivisionError" in done.stderr
    assert (titles(library), indexes(other)) == (["a", "b", "c"], old)


def test_there_must_be_a_database(library):
    with pytest.raises(UsageError, match="no database"):
        library.reindex()
