import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from modulo7.cli.queries import melody
from modulo7.errors import ReadError, UsageError
from modulo7.matching.humming import best_per_song
from modulo7.matching.humming_query import Hum
from modulo7.matching.lines import Lines
from modulo7.matching.views import MOVES
from modulo7.music import Song, Voice
from tests.tunes import BOOK

RATE = 16_000
TWINKLE = [0, 0, 7, 7, 9, 9, 7, 5, 5, 4, 4, 2, 2, 0], [1, 1, 1, 1, 1, 1, 2] * 2
# Bars 5 to 8 of Frère Jacques.
BELLS = [7, 9, 7, 5, 4, 0] * 2 + [0, -5, 0] * 2, [0.5, 0.5, 0.5, 0.5, 1, 1] * 2 + [1, 1, 2] * 2


def record(path, tune, key=50.3, beat=0.4):
    samples = []
    for step, beats in zip(*tune, strict=True):
        times = np.arange(int(beats * beat * RATE)) / RATE
        phases = 2 * np.pi * 440 * 2 ** ((key + step - 69) / 12) * times
        tone = sum(np.sin(partial * phases) / partial for partial in range(1, 2 if key > 80 else 6))
        samples.append(0.3 * tone * np.clip(np.minimum(times, times[::-1] - 0.02) * 50, 0, 1))
    soundfile.write(path, np.concatenate(samples), RATE)
    return path


def hummed(pitches, seconds):
    pitches, ends = np.array(pitches, float), np.cumsum(seconds, dtype=float)
    times = np.arange(0, ends[-1], 0.016)
    return Hum.of(pitches, ends - seconds, ends, times, pitches[np.searchsorted(ends, times, side="right")])


def voice(name, pitches, lengths):
    return Voice.of(name, pitches, np.cumsum(lengths) - lengths, lengths)


@pytest.mark.parametrize(("key", "beat"), [(45.4, 0.6), (62, 0.25), (88.5, 0.4)])
def test_a_hum_or_whistle_finds_its_tune_in_any_key_and_tempo(tunes, tmp_path, key, beat):
    results = tunes.melody(record(tmp_path / "hum.wav", TWINKLE, key, beat), where="title like 'Twinkle%'")
    assert results[0].match.bars == (1, 4)
    assert results[0].score > 0.9
    assert not results.exhaustive


def test_a_hum_may_begin_inside_the_tune_unless_told_otherwise(tunes, tmp_path):
    hum = record(tmp_path / "hum.flac", BELLS)
    hits = tunes.melody(hum, limit=2)
    assert [(hit.title, hit.match.bars) for hit in hits] == [
        ("Frère Jacques", (5, 8)),
        ("Bruder Jakob", (5, 8)),
    ]
    openings = tunes.melody(hum, at_start=True)
    assert {hit.match.onsets[0] for hit in openings if hit.title == "Frère Jacques"} == {0}
    assert openings[0].score < hits[0].score - 0.1


def test_a_small_database_is_considered_whole(tunes, tmp_path):
    hum = record(tmp_path / "hum.wav", TWINKLE)
    assert [hit.title for hit in tunes.melody(hum, where="title like '%Lament'")] == ["O'Neill's Lament"]
    assert not tunes.melody(hum, where="title = 'none such'")


def test_the_command_shows_what_it_heard(tunes, url, tmp_path):
    hum = record(tmp_path / "my hum.WAV", TWINKLE, key=48)
    result = CliRunner().invoke(
        melody, [str(hum), "--db", tunes.settings.db, "--url", url, "--format", "json"]
    )
    answer = json.loads(result.stdout)
    assert answer["reading"].startswith("a recording: C3 C3 G3 G3 A3 A3 G3")
    assert answer["hits"][0]["match"]["bars"] == [1, 4]


def test_a_long_recording_is_cut_and_says_so(tunes, tmp_path):
    hum = record(tmp_path / "long.wav", [part * 4 for part in TWINKLE])
    assert "the limit is 15 s" in tunes.melody(hum).reading


@pytest.mark.parametrize(
    "option",
    [{name: True} for name in ("exact", "in_key", "inverted", "rhythm_only", "every")]
    + [{"limit": None}, {"limit": -1}, {"notation": "abc"}, {"dialect": "x"}],
)
def test_options_for_typed_tunes_are_refused(tunes, option):
    with pytest.raises(UsageError):
        tunes.melody(Path("hum.wav"), **option)


def test_a_file_without_a_tune_is_named_with_the_cause(tunes, tmp_path):
    soundfile.write(tmp_path / "silence.wav", np.zeros(RATE), RATE)
    soundfile.write(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, RATE), RATE)
    record(tmp_path / "drone.wav", ([0, 0], [2, 2]))
    causes = {"silence": "silent", "noise": "only noise", "drone": "too little", "missing": "no such file"}
    for name, cause in causes.items():
        with pytest.raises(ReadError, match=rf"{name}\.wav: .*{cause}"):
            tunes.melody(tmp_path / f"{name}.wav")


def test_a_score_is_sought_by_its_opening(tunes, tmp_path):
    (tmp_path / "book.abc").write_text(BOOK, encoding="utf-8")
    results = tunes.melody(tmp_path / "book.abc", exact=True)
    assert "Twinkle, Twinkle" in [hit.title for hit in results]
    assert "the first of 5 songs" in results.reading


def test_each_rounding_of_a_doubtful_interval_is_proposed():
    grams = hummed([60, 62, 65.5, 67.5, 60.5], [0.5] * 5).grams(MOVES, opening=False)
    assert set(sorted(grams, key=grams.get)[-2:]) == {"cdcf", "cecf"}


# A passage that begins just after the line does is taken for its opening.
@given(st.integers(0, 2**16), st.floats(-20, 20), st.floats(0.3, 0.8), st.just(0) | st.integers(8, 60))
def test_a_passage_of_an_inner_voice_is_located(seed, key, beat, first):
    random = np.random.default_rng(seed)
    pitches = 60 + np.cumsum(random.integers(1, 9, (3, 80)), axis=1) % 13
    lengths = random.choice([0.5, 1, 1.5], 80)
    other, top, inner = (voice(str(place), line, lengths) for place, line in enumerate(pitches))
    lines = Lines.of(Song(voices=(other,)), Song(voices=(top, inner)))
    passage = slice(first, first + 14)
    found = best_per_song(hummed(pitches[2, passage] + key, lengths[passage] * beat), lines, 1)
    assert found.lines_in(lines)[0] == 2
    assert found.passages(lines)[0][1:] == pytest.approx((first, first + 13), abs=1)


def test_real_hums_find_their_tunes(library, shared):
    library.index(shared / "data/hums/midi")
    hums = sorted((shared / "data/hums/person00004").glob("*.wav"))
    assert sum(Path(library.melody(hum)[0].path).stem == hum.stem for hum in hums) >= len(hums) - 1 > 0
