import pytest

from modulo7.errors import QueryError


@pytest.mark.parametrize(
    ("tune", "title", "voice", "bars"),
    [
        ("F#4 F#4 C#5 C#5 D#5 D#5 C#5 B4 B4", "Twinkle, Twinkle", "1", (1, 3)),
        ("c c g g a a g f f e e", "Twinkle, Twinkle", "1", (1, 3)),
        ("E4 E4 F4 G4 G4 F#4 E4 D4 C4 C4 D4 E4", "Ode to Joy", "1", (1, 3)),
        ("A3 F4 B3 E4 D4 C4", "Evening Chorale", "Tenor", (2, 4)),
    ],
)
def test_a_tune_is_found_in_any_key_and_voice(tunes, tune, title, voice, bars):
    hit = tunes.melody(tune)[0]
    assert (hit.title, hit.match.voice, hit.match.bars) == (title, voice, bars)


def test_only_an_exact_match_scores_one(tunes):
    assert tunes.melody("E4 E4 F4 G4 G4 F4 E4 D4")[0].score == 1
    assert 0.4 < tunes.melody("E4 E4 F4 G4 G#4 F4 E4 D4 C4 C4")[0].score < 1


def test_a_filter_narrows_the_search(tunes):
    assert [hit.title for hit in tunes.melody("C4 D4 E4 C4 C4 D4", where="key = F")] == ["Bruder Jakob"]


@pytest.mark.parametrize(
    ("tune", "cause"), [("C4", "at least two"), ("C4 Q4 E4", "'Q4'"), ("C4 D4 " * 300, "at most")]
)
def test_a_bad_tune_names_the_cause(tunes, tune, cause):
    with pytest.raises(QueryError, match=cause):
        tunes.melody(tune)
