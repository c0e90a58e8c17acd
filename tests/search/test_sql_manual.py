"""What docs/sql.md promises: its standard queries, and its errors."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from modulo7.cluster.songs import Write
from modulo7.indexer.documents import Provenance, build_document
from modulo7.songs import read
from tests.conftest import scratch_library
from tests.tunes import BOOK, CHORALE, abc_tune

PAGE = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"^-- (.+)\n(.+)", PAGE.partition("## Standard queries")[2].split("```")[1], re.M))
# Fifths and octaves; five semitones and two tones; five tones and two semitones.
RECORDINGS = [("Riff", "EBeB|EBE2|", "Em"), ("Dirge", "ABcB|cBcA|", "Am"), ("Scale", "CDEF|GABc|", "C")]
TITLES = {
    "Songs in C major": ["Scale", "Twinkle, Twinkle"],
    "Songs in a minor scale": ["Dirge", "Evening Chorale", "O'Neill's Lament", "Riff"],
    "Lyrics like a verse, best first": ["Twinkle, Twinkle", "Dirge"],
    "Songs by one performer": ["Riff"],
    "Polyphonic songs": ["Evening Chorale"],
    "Rock songs": ["Riff"],
    "Sad songs": ["Dirge"],
    "Happy songs": ["Scale"],
}


@pytest.fixture(scope="module")
def songs(url, tmp_path_factory):
    """Scores, and three songs stored as if they had been heard in MP3 files."""
    folder = tmp_path_factory.mktemp("standard")
    (folder / "book.abc").write_text(BOOK, encoding="utf-8")
    (folder / "chorale.krn").write_text(CHORALE)
    with scratch_library(url) as library:
        assert not library.index(folder).failed
        (folder / "heard.abc").write_text("".join(abc_tune(*tune) for tune in RECORDINGS))
        facts = [{"metadata": {"artist": "Led Zeppelin"}}, {"lyrics": "I wonder why"}, {}]
        database = library._database
        for song, own in zip(read(folder / "heard.abc"), facts, strict=True):
            origin = Provenance(id=song.title, collection="c", root="", whole_folder=False, file="", stamp="")
            document, _ = build_document(replace(song, source="mp3", **own), origin, database.state().dialect)
            assert not database.songs.write([Write(song.title, document)])
        database.songs.refresh()
        yield library


@pytest.mark.parametrize("name", EXAMPLES | TITLES)
def test_standard_queries(songs, name):
    query = EXAMPLES[name].replace("default_database", songs.settings.db)
    assert [hit.title for hit in songs.sql(query)] == TITLES[name]


def test_mistakes_are_underlined_with_the_nearest_name(cli, songs):
    db = songs.settings.db
    mistakes = [
        ("select * where {} > 3", "powr index", "Did you mean 'power_index'?"),
        ("select * order by {}", "tempi", "Did you mean 'tempo'?"),
        ("select * where scale = {}", "minr", "Did you mean 'minor'?"),
        ("select * where key = {}", "'D majr'", "Did you mean 'D major'?"),
        ("select {}", "mdi", "Did you mean 'midi'?"),
        ("select * {} satb", "wher", "Did you mean 'where'?"),
        ("select * from {}", f"{db}x", f"Did you mean '{db}'?"),
        ("select * from {}", "'my songs'", "cannot name a database"),
    ]
    done = cli("sql", on=songs, input="\n".join(query.format(wrong) for query, wrong, _ in mistakes))
    assert (done.returncode, done.stdout) == (2, "")
    for (query, wrong, advice), error in zip(mistakes, done.stderr.split("Error: ")[1:], strict=True):
        reason, shown, carets = error.splitlines()
        assert advice in reason
        assert shown == f"  {query.format(wrong)}"
        assert carets == " " * (2 + query.index("{")) + "^" * len(wrong)
    assert cli("sql", f"select * from {db}x", on=songs).returncode == 2
