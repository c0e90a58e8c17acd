"""Real processes are killed and a real disk limit is reached, on a node of this file's own."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from modulo7 import Library
from modulo7.cluster.node import LocalNode, configuration
from modulo7.cluster.songs import SongIndex
from modulo7.errors import ClusterError, UsageError
from modulo7.schema import FORMAT_VERSION
from modulo7.settings import Settings
from tests.tunes import abc_tune, random_book

BOOKS, TUNES = 40, 10
SONGS = BOOKS * TUNES
# Small requests, so that a small collection takes many.
INDEXER = """
import sys
from modulo7 import Library
from modulo7.indexer import run, store
store._FLUSH_BYTES, run._FILES_PER_BATCH = 0, 1
Library(*sys.argv[2:], workers=1).index(sys.argv[1])
"""


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ids(library):
    library.database.songs.refresh()
    return [hit["_id"] for hit in library.database.songs.scan({"_source": False})]


def has_songs(library):
    with suppress(ClusterError, UsageError):
        return library.database.find() and ids(library)


def start_indexer(folder, library):
    return subprocess.Popen(
        [sys.executable, "-c", INDEXER, folder, library.settings.db, library.settings.url]
    )


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    for number in range(BOOKS):
        (folder / f"{number}.abc").write_text(random_book(TUNES, seed=number))
    return folder


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    local = LocalNode(
        tmp_path_factory.mktemp("faults"), version=Settings.load().opensearch_version, heap_mb=384
    )
    with pytest.MonkeyPatch.context() as patch:
        # The shortest time between two looks at the disk.
        patch.setitem(configuration.SETTINGS, "cluster.info.update.interval", "10s")
        yield local
    local.stop()


def test_a_killed_indexer_is_resumed_by_two_at_once(library, books):
    indexer = start_indexer(books, library)
    try:
        wait_for(lambda: has_songs(library))
        workers = psutil.Process(indexer.pid).children(recursive=True)
    finally:
        indexer.kill()
        indexer.wait()
    stored = ids(library)
    assert 0 < len(stored) < SONGS
    assert [run.wait() for run in [start_indexer(books, library), start_indexer(books, library)]] == [0, 0]
    assert {*stored} < {*ids(library)}
    report = library.index(books)
    assert (report.added, report.unchanged, len(ids(library))) == (0, SONGS, SONGS)
    assert not [w for w in workers if w.is_running() and w.status() != psutil.STATUS_ZOMBIE]


def test_songs_acknowledged_before_the_node_is_killed_survive(node, books, monkeypatch):
    acknowledged, write = [], SongIndex.write

    def noting(songs, writes):
        rejected = write(songs, writes)
        acknowledged.extend(one.id for one in writes)
        return rejected

    monkeypatch.setattr(SongIndex, "write", noting)
    monkeypatch.setattr("modulo7.indexer.store._FLUSH_BYTES", 0)
    with Library("killed", node.start(), workers=1) as library, ThreadPoolExecutor() as pool:
        run = pool.submit(library.index, books)
        wait_for(lambda: len(acknowledged) > TUNES or run.done())
        psutil.Process(node.status().pid).kill()
        with pytest.raises(ClusterError, match="Cannot reach"):
            run.result()
    monkeypatch.undo()
    wait_for(lambda: not node.status().running)
    with Library("killed", node.start(), workers=1) as library:
        assert TUNES < len(acknowledged) < SONGS
        assert {*acknowledged} <= {*ids(library)}
        report = library.index(books)
        assert report.added + report.unchanged == len(ids(library)) == SONGS


def test_a_full_disk_stops_writes_and_loses_nothing(node, tmp_path):
    def set_watermarks(free):
        names = (
            f"cluster.routing.allocation.disk.watermark.{name}" for name in ("low", "high", "flood_stage")
        )
        request("PUT", "/_cluster/settings", {"transient": dict.fromkeys(names, free)})
        wait_for(lambda: bool(request("GET", "/modulo7-full/_settings/index.blocks.*")) == bool(free))

    with Library("full", node.start(), workers=1) as library:
        request = library.database.connection.request
        (tmp_path / "a.abc").write_text(abc_tune("A"))
        library.index(tmp_path)
        (tmp_path / "b.abc").write_text(abc_tune("B"))
        set_watermarks("1000tb")
        for write in (lambda: library.index(tmp_path), library.reindex):
            with pytest.raises(ClusterError, match="disk is full"):
                write()
        assert [hit.title for hit in library.sql("select *")] == ["A"]
        set_watermarks(None)
        report = library.index(tmp_path)
        assert (report.added, report.unchanged) == (1, 1)


def test_a_newer_format_is_neither_read_nor_changed(library, tmp_path):
    (tmp_path / "a.abc").write_text(abc_tune("A"))
    library.index(tmp_path)
    state, request = library.database.state(), library.database.connection.request
    newer = state.as_meta()
    newer["modulo7"]["format"] = FORMAT_VERSION + 1
    request("PUT", f"/{state.index}/_mapping", {"_meta": newer})
    (tmp_path / "b.abc").write_text(abc_tune("B"))
    with Library(library.settings.db, library.settings.url) as older:
        reads = lambda: list(older.sql("select *")), lambda: older.melody("C4 D4 E4 F4 G4 A4")
        writes = lambda: older.index(tmp_path), lambda: older.remove(tmp_path), older.reindex, older.drop
        for action in (*reads, *writes):
            with pytest.raises(ClusterError, match="Upgrade Modulo7"):
                action()
    request("PUT", f"/{state.index}/_mapping", {"_meta": state.as_meta()})
    assert len(ids(library)) == 1
