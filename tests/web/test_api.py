import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from lxml import etree

from modulo7.web import models, uploads
from modulo7.web.app import create_app
from tests.tunes import BOOK

TWINKLE = "C4 C4 G4 G4 A4 A4 G4"


@pytest.fixture(scope="module")
def client(tunes):
    with TestClient(create_app(tunes), base_url="http://localhost") as client:
        yield client


@pytest.fixture(scope="module")
def twinkle(tunes):
    return tunes.search("twinkle")[0].id


@pytest.fixture
def get(client):
    def checked(route, model=models.Found, **parameters):
        response = client.get(f"/api/{route}", params=parameters)
        assert response.status_code == 200, response.text
        return model.model_validate_json(response.content, extra="forbid")

    return checked


def test_searches_agree_with_the_library(get, tunes, twinkle):
    sql = "select abc limit 7 offset 1"
    for route, parameters, expected in [
        ("search", {"q": "walk"}, tunes.search("walk")),
        ("sql", {"q": sql}, tunes.sql(sql)),
        (
            "melody",
            {"q": "E4 D4 C4", "where": "scale = major"},
            tunes.melody("E4 D4 C4", where="scale = major"),
        ),
        ("similar", {"id": twinkle}, tunes.similar(twinkle)),
    ]:
        hits = get(route, models.Results, offset=2, limit=8, **parameters).hits
        assert hits, route
        assert [hit.id for hit in hits] == [hit.id for hit in expected[2:]]


@pytest.mark.parametrize(
    ("q", "mode", "title"),
    [
        ("little star", "text", "Twinkle, Twinkle"),
        (TWINKLE, "melody", "Twinkle, Twinkle"),
        ("SELECT kern", "sql", "Evening Chorale"),
        ("", "browse", "=SUM(1) <b>Psalm 23</b> [red]"),
    ],
)
def test_the_box_reads_each_kind(get, q, mode, title):
    found = get("find", q=q)
    assert (found.mode, found.hits[0].title) == (mode, title)
    assert found.query["query"]
    assert sum(value.count for value in found.facets["source"]) == found.total


def test_filters_narrow_any_search(get, twinkle):
    for asked in ({"q": "walk"}, {"q": "select abc"}, {"q": TWINKLE}, {"like": twinkle}, {}):
        facet = get("find", **asked).facets["key"][0]
        found = get("find", filter=f"key:{facet.value}", **asked)
        assert {hit.fields["key"] for hit in found.hits} == {facet.value}
        assert found.total == facet.count
    assert get("find", filter=["source:kern", "source:midi"]).total == 2
    assert get("find", filter="title:O'Neill's Lament").total == 1
    assert get("find", filter="composer:x' or source = 'abc").total == 0


def test_similar_hits_are_located_as_the_library_does(get, tunes, twinkle):
    ours = [(hit.id, hit.match and hit.match.onsets) for hit in get("find", like=twinkle).hits]
    assert ours[0] in [(hit.id, hit.match and hit.match.onsets) for hit in tunes.similar(twinkle)]


def test_examples_and_suggestions_find_something(get):
    about = get("about", models.About)
    assert about.songs == 67
    for example in about.examples:
        found = get("find", q=example.q)
        assert (found.mode, bool(found.hits)) == (example.mode, True), example
    for begun, kind in [("twin", "title"), ("dvor", "composer"), ("yam", "raga")]:
        first = get("suggest", models.Suggestions, q=begun).suggestions[0]
        assert first.kind == kind
        assert get("find", q=first.q).hits
    assert get("suggest", models.Suggestions, q="select * wh").suggestions[0].q == "select * where "


def test_a_song_and_its_alignment(get, twinkle):
    song = get(f"songs/{twinkle}", models.Song, start=2, end=5)
    assert (song.voices[0].pitches, len(song.bars), song.pages) == ([67, 67, 69, 69], 12, 1)
    aligned = get(f"songs/{twinkle}/alignment", models.Alignment, q="D4 D4 A4 A4 B4 B4 A4")
    assert [row.song for row in aligned.rows if row.same] == ["D4", "D4", "A4", "A4", "B4", "B4", "A4"]
    assert get(f"songs/{twinkle}/alignment", models.Alignment, like=twinkle).score == 1


def test_scores_colour_marks_and_carry_no_title(client, tunes):
    psalm = tunes.search("psalm")[0].id
    response = client.get(f"/api/songs/{psalm}/score.svg?start=0&end=4&mark=0:62,2:64")
    notes = etree.fromstring(response.content).xpath("//*[@class='note']")
    assert [b"#D62728" in etree.tostring(note) for note in notes] == [True, True, False, False]
    assert "Psalm" not in response.text
    assert client.get(f"/api/songs/{psalm}/score.svg?page=2").status_code == 404


def test_ragas(get):
    assert get("ragas/bhupali", models.Hit).title == "Bhoopali"
    assert get("find", q="raga Yaman").hits[0].kind == "raga"
    assert len(get("ragas/map", models.RagaMap).places) == get("ragas", models.Results).total
    assert {hit.kind for hit in get("ragas/Yaman/similar", models.Results).hits} == {"raga"}
    assert get("ragas/identify", models.Results, q="G m d d P G m r r S").hits[0].title == "Bhairav"
    assert get("ragas/check", models.RagaCheck, q="S R g P D", raga="Bhoopali").findings[0].swaras == "g"


@pytest.mark.parametrize(
    ("address", "status", "span"),
    [
        ("find?q=select * where scal = minor", 400, [15, 19]),
        ("sql?q=select * from demo", 400, [14, 18]),
        ("sql?q=select ragas from demo", 400, [18, 22]),
        ("sql?q=select * limit 5 offset 50000", 400, None),
        ("search?q=a&limit=201", 400, None),
        ("find?filter=colour:red", 400, None),
        (f"similar?id={__file__}", 404, None),
        ("songs/nothing", 404, None),
        ("ragas/Nothing", 404, None),
        ("nothing", 404, None),
    ],
)
def test_errors(client, address, status, span):
    response = client.get(f"/api/{address}")
    assert (response.status_code, response.json()["span"]) == (status, span)


def test_uploads(client, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for route in ("melody", "similar"):
        response = client.post(f"/api/{route}?name=../../x.ABC&filter=source:abc", content=BOOK.encode())
        assert models.Found(**response.json()).hits[0].title == "Twinkle, Twinkle"
    broken = client.post("/api/similar?name=x.mid", content=b"MThd")
    assert broken.status_code == 400
    assert str(tmp_path) not in broken.text
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 100)
    assert client.post("/api/melody?name=x.abc", content=iter([b"x" * 101])).status_code == 413
    assert not list(tmp_path.glob("modulo7-upload-*"))


def test_a_hum(client, tmp_path):
    from tests.search.test_humming import TWINKLE, record

    hum = record(tmp_path / "hum.wav", TWINKLE).read_bytes()
    found = models.Found(**client.post("/api/melody?name=hum.wav", content=hum).json())
    assert found.hits[0].title == "Twinkle, Twinkle"


def test_concurrent_clients_get_what_a_lone_one_does(client, twinkle):
    asked = ["find?q=walk", f"find?q={TWINKLE}", f"similar?id={twinkle}", "find?q=raga Yaman"]
    asked += [f"sql?q=select * where tempo > {tempo} or scale = minor" for tempo in range(4)]

    def hits(address):
        return client.get(f"/api/{address}").json()["hits"]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(hits, asked * 4)) == list(map(hits, asked)) * 4
