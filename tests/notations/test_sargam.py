from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modulo7.errors import QueryError, UsageError
from modulo7.music.raga import sargam
from modulo7.plugins.notations.sargam import DIALECTS, read_sargam
from modulo7.plugins.tunes import read_tune

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.mark.parametrize("name", DIALECTS)
def test_each_dialect_reads_its_example(name):
    expected = "N R G M D N S" if name == "ocean" else "'N R G M D N S'"
    assert sargam(read_sargam(DIALECTS[name].example, name).swaras) == expected


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("SRGmP", "swarganga: S R G m P"),
        ("‘N R S’", "swarganga: 'N R S'"),
        ("S-R-G; (R)G - m | P", "swarganga: S R G | R G m | P"),
        ("S,R,G", "swarganga: S R G"),
        ("PS'ND", "swarganga: P S' N D"),
        ("RS'N'D", "swarganga: R S 'N 'D"),
        ("S ,N ,D", "tanarang: S 'N 'D"),
        ("s R g M p", "ome: S r G M P"),
        ("Sa komal Re Ga(k) Ma' Pa", "syllables: S r g M P"),
        ("Sa' Ga' Ma'", "syllables: S' G' m'"),
        ("SA RE GA", "syllables: S R G"),
        ("सा रे॒ ग॒ ऽ म प़", "devanagari: S r g m 'P"),
        ("s r1 g3 , m1 ; g r", "carnatic: S r G m G r"),
    ],
)
def test_the_dialect_is_found(text, shown):
    assert str(read_sargam(text)) == shown


def test_dialects_that_disagree_are_all_shown():
    with pytest.raises(QueryError, match=r"--dialect:\n  swarganga: S r g m P\n  ome: S R G m P"):
        read_sargam("s r g m p")


@pytest.mark.parametrize(
    ("text", "reason"),
    [("S R X", "'X' is not"), ("(R G", "no closing"), (" - ", "no swaras"), ("S R2 G", "its number")],
)
def test_mistakes_are_named(text, reason):
    with pytest.raises(QueryError, match=reason):
        read_sargam(text)


def test_an_unknown_dialect_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean 'tanarang'"):
        read_sargam("S R", "tanrang")


@seeded
@given(st.lists(st.integers(-24, 35), min_size=1))
def test_what_is_written_is_read_back(swaras):
    assert read_sargam(sargam(swaras)).swaras == tuple(swaras)


@seeded
@given(st.text("SRGmPNsrgaeilu123'.,*;|()^+-? \n\tसगं", max_size=12), st.sampled_from([None, *DIALECTS]))
def test_any_text_gives_swaras_or_a_message(text, dialect):
    with suppress(QueryError):
        assert read_sargam(text, dialect).swaras


@pytest.mark.parametrize("text", ["S R G m P", "SRGmP", "Sa Re Ga Ma Pa", "sa re ga ma pa", "सा रे ग म प"])
def test_a_tune_in_sargam_needs_no_option(text):
    reading = read_tune(text)
    assert reading.pattern.pitches == (60, 62, 64, 65, 67)
    assert str(reading).endswith("): S R G m P")


@pytest.mark.parametrize(
    ("text", "notation"), [("G D G", "notes"), ("re re do", "solfege"), ("G, D G'", "abc")]
)
def test_other_notations_keep_their_tunes(text, notation):
    assert read_tune(text).notation == notation


@pytest.mark.parametrize("text", ["sam", "pop song", "mama", "drums", "Sara"])
def test_words_are_not_sargam(text):
    with pytest.raises(QueryError) as caught:
        read_tune(text)
    assert "dialect" not in str(caught.value)


def test_a_tune_has_sustains_wildcards_and_a_dialect():
    pattern = read_tune("s - ? g", dialect="ome").pattern
    assert (pattern.pitches, pattern.durations) == ((60, None, 64), (2, 1, 1))
