import json

import numpy as np
import pytest

from modulo7.errors import QueryError, UsageError
from modulo7.music.raga_catalogue import catalogue
from tests.conftest import scratch_library

BOOK = """raga,title,notation
Bhupali,Evening song,S R G P | D P S' G G' R' | S' D P G R S
Hari Priya,A new one,S r G M | P n S' n | P M G r S
"""


@pytest.fixture(scope="module")
def bare(url):
    with scratch_library(url) as library:
        yield library


@pytest.fixture
def book(library, tmp_path):
    (tmp_path / "book.csv").write_text(BOOK)
    assert not library.index(tmp_path / "book.csv").failed
    return library


def titles(hits):
    return [hit.title for hit in hits]


def notes(raga):
    return {swara % 12 for phrase in raga.phrases for swara in phrase}


def has(raga, wanted, octave=12):
    phrases = ([swara % octave for swara in phrase] for phrase in raga.phrases)
    return any(one[at : at + len(wanted)] == wanted for one in phrases for at in range(len(one)))


@pytest.mark.parametrize(
    ("condition", "test"),
    [
        ("thaat = Kaafi", lambda raga: raga.thaat == "kafi"),
        ("thaat != poorvi", lambda raga: raga.thaat not in ("purvi", None)),
        ("vadi = g", lambda raga: raga.vadi == 3),
        ("vadi in (G, r) and prahar = 4", lambda raga: raga.vadi in (4, 1) and 4 in raga.prahar),
        ("notes contains 'g n'", lambda raga: {3, 10} <= notes(raga)),
        ("not notes contains 'G N'", lambda raga: not {4, 11} <= notes(raga)),
        ("notes = 'S R G P D'", lambda raga: notes(raga) == {0, 2, 4, 7, 9}),
        ("phrase contains 'm D n S'", lambda raga: has(raga, [5, 9, 10, 0])),
        ("not phrase contains 'M D N S'", lambda raga: not has(raga, [6, 9, 11, 0])),
        ('phrase contains "\'N r S"', lambda raga: has(raga, [119, 1, 0], 120)),
        ("name in (bageshri, 'Raag Bhoop')", lambda raga: raga.name in ("Bageshree", "Bhoopali")),
        ("jati = audav-audav", lambda raga: raga.jati == "audav-audav"),
    ],
)
def test_sql_agrees_with_the_catalogue_before_anything_is_indexed(bare, condition, test):
    expected = sorted((raga.name for raga in catalogue() if test(raga)), key=str.lower)
    assert titles(bare.sql(f"select ragas where {condition}")) == expected != []
    assert bare.settings.db not in bare.databases()


def test_counts_groups_and_orders(bare):
    assert bare.sql("select count(*), ragas").total == len(catalogue())
    groups = {hit.title: hit.fields["count"] for hit in bare.sql("select ragas, count(*) group by vadi")}
    assert groups["g"] == sum(raga.vadi == 3 for raga in catalogue()) != groups["G"]
    assert titles(bare.sql("select ragas order by note_count desc limit 1")) == ["Pilu"]
    assert "thaat.folded" in json.dumps(bare.translate("select ragas where thaat = kafi"))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select ragas where thaat = kafu", "Did you mean 'kafi'"),
        ("select ragas where vaadi = G", "Did you mean 'vadi'"),
        ("select ragas where vadi = 'G P'", "one swara"),
        ("select ragas where notes like 'g%'", "holds swaras"),
        ("select ragas where melody contains 'C D'", "phrase contains"),
        ("select ragas where phrase contains 'S X'", "X"),
        ("select ragas from no_such_database", "no database"),
    ],
)
def test_mistakes_are_explained(bare, query, message):
    with pytest.raises(QueryError, match=message):
        bare.sql(query)


def test_a_misspelled_raga_suggests_the_nearest(bare):
    with pytest.raises(UsageError, match="Did you mean 'Malkauns'"):
        bare.ragas.find("Melkauns")


def test_documents_follow_the_compositions(book, tmp_path):
    assert titles(book.sql("select ragas where compositions > 0")) == ["Bhoopali", "Hari Priya"]
    assert titles(book.sql("select ragas where phrase contains \"S' G G'\"")) == ["Bhoopali"]
    assert book.ragas.repertoires() is book.ragas.repertoires()
    assert book.databases()[book.settings.db] == 2
    (tmp_path / "book.csv").write_text(BOOK.replace("Hari Priya", "Yaman"))
    book.index(tmp_path / "book.csv")
    assert titles(book.sql("select ragas where compositions > 0 or not catalogued")) == ["Bhoopali", "Yaman"]


def test_the_search_box_puts_a_named_raga_before_its_songs(book):
    assert titles(book.search("bhoopali")) == ["Bhoopali", "Evening song"]
    assert titles(book.search("raga haripriya")) == ["Hari Priya", "A new one"]
    assert titles(book.search("hari priya")) == ["Hari Priya", "A new one"]
    assert titles(book.search("evening")) == ["Evening song"]
    assert titles(book.search("thaat:marwa vadi:r")) == ["Marwa"]
    assert "Tilak Kamod" in titles(book.search("raga tilak"))


def test_trained_vectors_last_until_the_database_is_dropped(book, url, tmp_path):
    first, second = np.random.default_rng(0).normal(size=(2, 1296)).astype(np.float32)
    store = book.ragas.store
    store.put_trained(
        {"yaman": {"bilstm": first, "lstm": second}, "Kafi": {"bilstm": second}}, {"Kafi": {"n": 1}}
    )
    book.sql("select ragas")
    book.reindex()
    (best, one), (_, other) = store.nearest("bilstm", first, 5)
    cosine = first @ second / np.linalg.norm(first) / np.linalg.norm(second)
    assert (best, one, other) == ("Yaman", pytest.approx(1, abs=1e-4), pytest.approx(cosine, abs=1e-4))
    assert book.export(tmp_path / "all.avro") == 2
    with scratch_library(url) as copy:
        assert not copy.index(tmp_path / "all.avro").failed
        restored = copy.ragas.store.trained()
    assert np.array_equal(restored["Yaman"].embeddings["lstm"], second)
    assert restored["Kafi"].metadata == {"n": 1}
    book.drop()
    assert store.trained() == {}
    assert not book._connection.request("GET", f"/modulo7-{book.settings.db}.*")


def test_the_commands(bare, cli):
    listed = cli(
        "raga",
        "list",
        "--notes",
        "r D",
        "--without-notes",
        "P m",
        "--phrase",
        "'N r",
        "--format",
        "json",
        on=bare,
    )
    assert [hit["title"] for hit in json.loads(listed.stdout)["hits"]] == ["Marwa", "Puriya"]
    assert "Bageshree" in cli("raga", "show", "raag", "bageshri", on=bare).stdout
