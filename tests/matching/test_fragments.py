import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.matching.fragments import FragmentSearch
from modulo7.matching.lines import Lines
from modulo7.matching.pattern import Pattern
from tests.tunes import song_of, songs

TUNE = [60, 64, 62, 67, 65, 69, 71, 72, 66, 63]
LINE = [40, 90, 41, *TUNE, 30, 95]


def best(pitches, *voices, **options):
    lines = Lines.of(song_of(*voices))
    found = FragmentSearch(Pattern(tuple(pitches)), **options).best_per_song(lines, 10)
    return (found.scores[0], found.passages(lines)[0]) if len(found.scores) else None


@pytest.mark.parametrize(
    ("typed", "mistakes"),
    [
        (TUNE, 0),
        ([*TUNE[:4], 66, *TUNE[5:]], 0.8),
        ([*TUNE[:4], 70, *TUNE[5:]], 1),
        ([*TUNE[:4], 77, *TUNE[5:]], 0.5),
        ([55, *TUNE[1:]], 1),
        ([*TUNE[:-1], 55], 1),
        (TUNE[:4] + TUNE[5:], 1),
        ([*TUNE[:4], 50, *TUNE[4:]], 1),
        (TUNE[:5] + TUNE[4:], 0.6),
        (TUNE[:5] + [pitch + 1 for pitch in TUNE[5:]], 1.2),
    ],
)
def test_each_mistake_counts_once(typed, mistakes):
    score, passage = best([pitch + 5 for pitch in typed], LINE)
    assert score == pytest.approx(1 - mistakes / len(typed))
    assert passage == (0, 3, 12)


def test_a_match_never_jumps_between_voices():
    assert best(TUNE, TUNE[:5], TUNE[5:]) is None


def test_near_matches_keep_to_the_start_and_the_key():
    typed = [*TUNE[:4], 66, *TUNE[5:]]
    assert best(typed, TUNE, at_start=True, in_key=True)
    assert best(typed, LINE, at_start=True) is None
    assert best([pitch + 2 for pitch in typed], LINE, in_key=True) is None


def test_rhythm_counts_when_it_is_given():
    dotted = [1.5, 0.5] * 5
    lines = Lines.of(song_of(TUNE), song_of(TUNE, durations=dotted))
    found = FragmentSearch(Pattern(tuple(TUNE), durations=tuple(dotted))).best_per_song(lines, 10)
    assert found.lines_in(lines).tolist() == [1, 0]
    assert found.scores[0] == 1 > found.scores[1]


@given(songs, st.lists(st.none() | st.integers(55, 70), max_size=12), st.booleans(), st.booleans())
def test_occurrences_lie_within_one_line(song, middle, at_start, contour):
    lines = Lines.of(song)
    search = FragmentSearch(Pattern((60, *middle, 62), contour=contour), at_start)
    for found in (search.best_per_song(lines, 10), search.occurrences(lines)):
        assert ((found.scores > 0) & (found.scores <= 1)).all()
        assert all(0 <= first <= last < lines.sizes[line] for line, first, last in found.passages(lines))
