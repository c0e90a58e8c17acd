import json

import pytest

from modulo7 import Song
from modulo7.indexer.documents import Provenance, build_document
from modulo7.schema import STEMMED_LANGUAGES, VectorDialect
from modulo7.search.highlights import highlights_of
from tests.conftest import scratch_library

SONGS = {
    "A": "The river runs down to the sea\n🎵 <b>And</b> my love will live with me\n"
    "The river runs down to the sea",
    "B": "I keep on running through the night\nuntil the morning brings the light",
    "C": "Mein Herz ist voller Freude\nund singt ein neues Lied für dich",
    "D": "Je chante pour l'amour de ma belle\net les oiseaux chantent avec nous",
    "E": "好一朵美丽的茉莉花\n芬芳美丽满枝桠，又香又白人人夸",
    "F": "朝のコーヒーカップを見つめて\nあなたのことを思い出しています",
}


@pytest.fixture(scope="module")
def songs(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    for title, text in SONGS.items():
        (folder / f"{title}.txt").write_text(text, encoding="utf-8")
    with scratch_library(url) as library:
        assert not library.index(folder).failed
        yield library


def marked(hits):
    return [(hit.title, [one.text[a:b] for one in hit.highlights for a, b in one.spans]) for hit in hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("running", [("B", ["running"]), ("A", ["runs"])]),
        ("runs", [("A", ["runs"]), ("B", ["running"])]),
        ("Herzen language:de", [("C", ["Herz"])]),
        ("amours", [("D", ["amour"])]),
        ('"river running"', []),
        ("runs -running", [("A", ["runs"])]),
        ("love", [("A", ["love"])]),
        ("mornign", [("B", ["morning"])]),
        ("until", [("B", ["until"])]),
        ("茉莉花", [("E", ["茉莉花"])]),
        ("カップ", [("F", ["カップ"])]),
    ],
)
def test_words_are_found_and_marked(songs, query, expected):
    assert marked(songs.search(query)) == expected


def test_a_phrase_is_marked_on_each_of_its_lines(songs):
    (hit,) = songs.search('"night until"')
    assert [(one.line, one.spans) for one in hit.highlights] == [(1, ((30, 35),)), (2, ((0, 5),))]


def test_contains_is_exact(songs):
    assert marked(songs.sql("select * where lyrics contains 'running'")) == [("B", ["running"])]


def test_the_command_line_shows_lines(songs, cli):
    assert "<b>And</b> my [love] will live" in cli("search", "love", on=songs).stdout
    (hit,) = json.loads(cli("search", "love", "--format", "json", on=songs).stdout)["hits"]
    assert hit["highlights"] == [{"line": 2, "text": SONGS["A"].split("\n")[1], "spans": [[16, 20]]}]


def test_long_queries_fit_with_every_language(library, tmp_path):
    words = [f"word{first}{second}" for first in "abcde" for second in "fghijklm"]
    for code in STEMMED_LANGUAGES:
        kern = f"!!!TXO: {code}\n**kern\t**text\n" + "".join(f"4c\t{word}\n" for word in words) + "*-\t*-\n"
        (tmp_path / f"{code}.krn").write_text(kern)
    assert not library.index(tmp_path).failed
    for count in (14, 15, 40):
        found = library.search(" ".join(words[:count]), limit=50)
        assert {hit.fields["language"] for hit in found if hit.highlights} == set(STEMMED_LANGUAGES)


def test_a_bag_of_words_has_a_language_and_no_lines():
    song = Song(
        lyrics="i the you to and a me it not in my is of your that do on are we am will all for love babi",
        metadata={"lyrics_form": "bag of words"},
        title="Bag",
        path="bag.txt",
        source="lyrics",
    )
    origin = Provenance(id="a", collection="c", root="", whole_folder=False, file="", stamp="")
    document = json.loads(build_document(song, origin, VectorDialect.SCRIPT)[0])
    assert document["language"] == "en"
    assert highlights_of({"_source": document, "highlight": {"lyrics": ["\ufdd0love\ufdd1"]}}, []) == ()
