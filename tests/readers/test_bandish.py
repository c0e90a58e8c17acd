import csv
from collections import Counter

import pytest

from modulo7.errors import ReadError
from modulo7.music.raga import sargam
from modulo7.music.tala import canonical_tala
from modulo7.plugins.reading import choose_reader, read_file

GRID = """Title: Piya
Raga: Yaman
Tala: Dadra
1 dhA +\t2 dhiM\t3 nA\t4 dhA o\t5 tiM\t6 nA
\t\t\t'N\tR\tG
\t\t\tsa\tre\tga
-\t-\t(M)P\t|\tMG\t\tS
-\t-\tma\t|\tni\t\tna
"""


@pytest.fixture
def save(tmp_path):
    def write(text, name="a.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def swaras(song):
    return sargam(song.notes.pitches - 60)


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("utf-8-sig", "\r")])
def test_a_grid_gives_beats_cycles_and_lyrics(save, encoding, end):
    [song], _ = read_file(save(GRID.replace("\n", end), encoding=encoding))
    assert (song.source, song.title, song.lyrics) == ("bandish", "Piya", "sa re ga\nma ni na")
    assert song.metadata == {"raga": "Yaman", "tala": "Dadra", "dialect": "swarganga"}
    assert swaras(song) == "'N R G M P M G S"
    assert song.notes.onsets.tolist() == [3, 4, 5, 8, 8.125, 9, 9.5, 11]
    assert song.notes.durations.tolist() == [1, 1, 3, 0.125, 0.875, 0.5, 0.5, 1]
    assert song.notes.phrase_ends.nonzero()[0].tolist() == [2, 7]
    assert (song.bars.onsets.tolist(), str(song.key)) == ([0, 6], "C lydian")


def test_the_papers_figure(shared, save):
    paper = (shared / "papers/raga-embeddings.txt").read_text("utf-8")
    [song], _ = read_file(save(paper[paper.index("1 dhA +") : paper.index("Figure 2. A")]))
    assert swaras(song).startswith("R' S' R' n S' n P m P S' S' R' S' d d n P n m P m P n g g m R S m")
    assert (song.time_signature, len(song.bars), song.notes.onsets[0]) == ("16/4", 6, 6)
    assert song.lyrics.startswith("jaa ne naa jaa ne ha ree")


@pytest.mark.parametrize(
    ("text", "notes", "lyrics"),
    [
        ("Raag Bhoopali\nSthayi: S R G -\nAntara\nP D S'", "S R G P D S'", None),
        ("Sa Re Ga Ma\nPa Dha Ni Sa'", "S R G m P D N S'", None),
        ("सा\tरे\tग\tम\nपि\tया\tआ\tए\nप\tम\tग\tरे\nम\tन\tम\tग", "S R G m P m G R", "पि या आ ए\nम न म ग"),
        ("Arohanam: S R1 G3 M1 P\nS R G , M P", "S r G m P", None),
        ("Dialect: ocean\nS R G m P", "S R G M P", None),
    ],
)
def test_text_is_known_by_its_content(save, text, notes, lyrics):
    [song], _ = read_file(save(text))
    assert (swaras(song), song.lyrics) == (notes, lyrics)


@pytest.mark.parametrize("text", ["G D Gm Dm\nDown by the river we go", "ma ma ma\npa pa pa\nna na na"])
def test_lyrics_stay_lyrics(save, text):
    assert choose_reader(save(text)).source == "lyrics"


def test_a_slip_names_its_line(save):
    with pytest.raises(ReadError, match="line 3: 'X' is not a swara"):
        read_file(save("Raga: Kafi\nS R g m\nP D X S'"))


def test_a_bad_row_costs_only_itself(save):
    table = 'My book\nRaag;Title;Notation\nKafi;A;S R g\nKafi;B;S X g\nKafi;"C;S R\n;;\nKafi;D;P D n\n'
    songs, errors = read_file(save(table, "a.csv"))
    assert [(song.title, song.position, swaras(song)) for song in songs] == [
        ("A", 0, "S R g"),
        ("D", 3, "P D n"),
    ]
    assert ["line 4 (B)" in str(errors[0]), "line 5 has a stray" in str(errors[1])] == [True, True]


@pytest.mark.parametrize("text", ["file,raga\na.mid,Kafi", "file,title,raga,notation\na.mid,A,Kafi,staff"])
def test_a_catalogue_is_not_claimed(save, text):
    assert choose_reader(save(text, "a.csv")) is None


@pytest.mark.parametrize("name", ["compositions.csv", "phrases.csv"])
def test_real_tables_are_read_whole(shared, name):
    path = shared / "data/ragas" / name
    rows = csv.DictReader(path.read_text("utf-8").splitlines())
    assert [(s.metadata["raga"], swaras(s)) for s in read_file(path)[0]] == [
        (row["raga"], row["notation"]) for row in rows
    ]


@pytest.mark.parametrize(
    ("raga", "own"), [("Bhairav", "SrGmPdN"), ("Poorvi", "SrGmMPdN"), ("Todi", "SrgMPdN")]
)
def test_sangeet_keeps_to_each_ragas_swaras(shared, raga, own):
    songs = [read_file(path)[0][0] for path in (shared / "data/ragas/sangeet").glob(f"{raga}*")]
    counts = Counter(letter for song in songs for letter in swaras(song) if letter.isalpha())
    assert {song.metadata["raga"] for song in songs} == {raga}
    assert {letter for letter, _ in counts.most_common(len(own))} == set(own)
    assert sum(counts[letter] for letter in own) > 0.95 * counts.total()


@pytest.mark.parametrize("name", ["teentaal", "Tintal", "trital", "Teen Taal", "tīntāl", "Tritaal (16)"])
def test_tala_spellings(name):
    assert canonical_tala(name) == "Teentaal"


def test_indexing_with_a_dialect_and_asking_by_raga(library, save):
    table = save("raga,title,tala,notation\nBageshree,A,Tritaal,s r g m p d n\n", "a.csv")
    assert "--dialect" in library.index(table).failed[0].reason
    for dialect, notes in [("ome", "S R G m P D N"), ("swarganga", "S r g m P d n")]:
        assert not library.index(table, dialect=dialect).failed
        [hit] = library.sql("select bandish where raga = Bageshri and tala = tintal").hits
        assert swaras(library.song(hit.id)) == notes
    assert library.melody("S r g m P", exact=True).total == 1
    library.index(metadata=save("file,raga\na.csv,bhairavi\n", "catalogue.csv"))
    assert library.sql("select * where raga = Bhairavi").total == 1
