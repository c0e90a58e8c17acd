import random

import pytest

from modulo7 import compare, read
from modulo7.errors import QueryError
from modulo7.music.pitch import pitch_name


@pytest.fixture(scope="module")
def songs(tunes_folder):
    return [song for path in sorted(tunes_folder.rglob("*.*")) for song in read(path)]


def _holds(song, pitches, modulus):
    def shape(notes):
        return [(note - notes[0]) % modulus for note in notes]

    melodies = (voice.melody.pitches.tolist() for voice in song.voices)
    return any(
        shape(line[n : n + len(pitches)]) == shape(pitches) for line in melodies for n in range(len(line))
    )


@pytest.mark.parametrize("octaves", [True, False])
def test_melody_contains_is_exact(tunes, songs, octaves):
    chance = random.Random(1)
    for size in [2, 3, 3, 4, 4, 5, 7, 8, 14] * 3:
        line = chance.choice(chance.choice(songs).voices).pitches.tolist()
        start = chance.randrange(max(1, len(line) - size))
        pitches = [pitch + 3 for pitch in line[start : start + size]]
        typed = " ".join(pitch_name(pitch)[: None if octaves else -1] for pitch in pitches)
        expected = {song.title for song in songs if _holds(song, pitches, 1000 if octaves else 12)}
        assert {hit.title for hit in tunes.sql(f"select * where melody contains '{typed}'")} == expected
        assert tunes.sql(f"select count(*) where not melody contains '{typed}'").total == len(songs) - len(
            expected
        )


def test_similar_to_ranks_as_similar_does_within_the_other_conditions(tunes):
    song = tunes.search("jacques")[0].id
    hits = tunes.sql(f"select abc where similar to '{song}' by ukkonen and scale = major limit 5")
    expected = tunes.similar(song, "ukkonen", where="scale = major and source = abc", limit=5)
    assert hits[0].title == "Bruder Jakob"
    assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in expected])
    assert "most like" in hits.reading


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("melody contains 'C4 Q4'", "not a note"),
        ("similar to 'nobody'", "no song"),
        ("similar to 'x' by ukonen", "ukkonen"),
    ],
)
def test_mistakes_are_underlined(tunes, condition, cause):
    with pytest.raises(QueryError, match=cause) as caught:
        tunes.sql(f"select * where {condition}")
    assert caught.value.span


@pytest.mark.parametrize(
    "by", ["smith_waterman", "gross_contour", "sum_common", "natural_contour", "lyric_words"]
)
def test_similar_gives_the_best_scores_of_compare(tunes, songs, by):
    query = next(song for song in songs if song.title == "Frère Jacques")
    best = sorted((score for song in songs if (score := compare(query, song, by))), reverse=True)[:10]
    assert [hit.score for hit in tunes.similar(query, by)] == pytest.approx(best)


def test_compare_command(cli, tunes_folder):
    book = tunes_folder / "book.abc"
    assert "ukkonen" in cli("compare", f"{book}#2", f"{book}#3").stdout
    aligned = cli("compare", f"{book}#2", f"{book}#3", "--align").stdout
    assert "+2 semitones" in aligned
    assert "2 = G4   A4   B4   G4" in aligned
