"""Answers longer than the 10,000 that one request can give."""

import json
import subprocess
import sys

import orjson
import pytest

from modulo7 import Library
from modulo7.cluster.songs import SongIndex, Write
from modulo7.schema import FORMAT_VERSION
from tests.cluster.fake import fake_server
from tests.conftest import scratch_library

COUNT = 12_000
IDS = [f"{number:05}" for number in range(COUNT)]


def document(song_id):
    """Titles tie across pages, and a third of the songs have no tempo."""
    tempo = {"tempo": int(song_id) % 7} if int(song_id) % 3 else {}
    return {"id": song_id, "title": "Same", "path": "/a.abc", "source": "abc"} | tempo


def store(library, writes):
    assert not library._database.songs.write(writes)
    library._database.songs.refresh()


@pytest.fixture(scope="module")
def many(url):
    with scratch_library(url) as library:
        library._database.open_for_writing()
        store(library, [Write(song_id, orjson.dumps(document(song_id))) for song_id in IDS])
        yield library


@pytest.mark.parametrize(
    ("tail", "ids"),
    [
        ("", IDS),
        ("limit 10001", IDS[:10_001]),
        ("limit 5 offset 9995", IDS[9_995:10_000]),
        ("limit 5 offset 9998", IDS[9_998:10_003]),
        ("limit 900 offset 11500", IDS[11_500:]),
        ("limit 5 offset 50000", []),
        ("order by tempo desc", sorted(IDS, key=lambda i: -document(i).get("tempo", -1))),
        ("order by tempo", sorted(IDS, key=lambda i: document(i).get("tempo", 9))),
        ("order by composer desc", IDS),
        ("where title contains same", IDS),
    ],
)
def test_every_song_comes_once_and_in_order(many, tail, ids):
    found = many.sql(f"select * {tail}")
    assert ([hit.id for hit in found], found.total) == (ids, COUNT)


def test_groups_past_the_window(many):
    assert [hit.fields["id"] for hit in many.sql("select * group by id")] == IDS


def test_a_song_added_just_before_the_snapshot_is_not_missed(many, monkeypatch):
    pages = SongIndex.pages

    def late(self, body):
        store(many, [Write("-1", orjson.dumps(document("-1")))])
        return pages(self, body)

    monkeypatch.setattr(SongIndex, "pages", late)
    try:
        assert [hit.id for hit in many.sql("select *")] == ["-1", *IDS]
    finally:
        store(many, [Write("-1", None)])


def test_the_output_is_whole_or_says_that_it_is_not(cli, many):
    whole = cli("sql", "select *", "--format", "json", on=many)
    assert ([hit["id"] for hit in json.loads(whole.stdout)["hits"]], whole.stderr) == (IDS, "")
    assert "Showing 2,000 of 12,000 songs. Use --format csv" in cli("sql", "select *", on=many).stderr
    assert "Showing 3 of 12,000" in cli("sql", "select * limit 3", "--format", "csv", on=many).stderr


@pytest.mark.parametrize("style", ["csv", "json", "table"])
def test_a_reader_may_leave_early(many, style):
    place = ["--db", many.settings.db, "--url", many.settings.url]
    command = [sys.executable, "-m", "modulo7", "sql", "select *", "--format", style, *place]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline()
        process.stdout.close()
        complaints = process.stderr.read()
    assert not complaints or complaints.startswith("Showing")


def test_elasticsearchs_paging():
    open_snapshots = []

    def elasticsearch(request):
        body = json.loads(request.body or "{}")
        match request.command, request.path.partition("?")[0]:
            case "GET", "/":
                return 200, {"version": {"number": "8.15.0"}, "tagline": "You Know, for Search"}
            case "GET", "/modulo7-big/_mapping":
                mark = {"format": FORMAT_VERSION, "dialect": "dense_vector"}
                return 200, {"modulo7-big.1": {"mappings": {"_meta": {"modulo7": mark}}}}
            case "POST", "/modulo7-big/_pit" if "keep_alive=" in request.path and "pit_c" not in request.path:
                open_snapshots.append("pit")
                return 200, {"id": "pit"}
            case "DELETE", "/_pit" if body == {"id": open_snapshots[0]}:
                open_snapshots.clear()
                return 200, {"succeeded": True}
            case "POST", "/modulo7-big/_search" if "pit" not in body:
                extra, tiebreaker = {}, []
            case "POST", "/_search" if body["pit"]["id"] == open_snapshots[0]:
                # The id may change with each page, and each sort gains a hidden last key.
                open_snapshots[0] += "+"
                extra, tiebreaker = {"pit_id": open_snapshots[0]}, [0]
            case _:
                return 400, {"error": f"unexpected {request.path}"}
        after = body.get("search_after")
        if after and len(after) != len(body["sort"]) + len(tiebreaker):
            return 400, {"error": "search_after has the wrong number of values"}
        start = int(after[1]) + 1 if after else 0
        hits = [
            {"_source": document(i), "sort": ["same", i, *tiebreaker]} for i in IDS[start:][: body["size"]]
        ]
        total = {"total": {"value": COUNT}} if body["track_total_hits"] else {}
        return 200, {"timed_out": False, "_shards": {"failed": 0}, "hits": {"hits": hits} | total} | extra

    with fake_server(elasticsearch) as url, Library(db="big", url=url) as library:
        assert [hit.id for hit in library.sql("select *")] == IDS
        assert not open_snapshots
        assert [hit.id for hit in library.sql("select * limit 2 offset 10500")] == IDS[10_500:10_502]
        assert not open_snapshots
