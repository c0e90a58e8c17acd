import csv
import json
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7 import Song
from modulo7.errors import UsageError
from modulo7.matching.copies import group_copies, signature
from modulo7.matching.fingerprints import Fingerprint, copy_similarity
from modulo7.music import Voice
from tests.conftest import scratch_library
from tests.tunes import abc_tune, random_book, song_of, voices, write_midi


def line(seed, low=60, size=60):
    return random.Random(seed).choices(range(low, low + 12), k=size)


def changed(pitches, places):
    return [pitch + (place in places) for place, pitch in enumerate(pitches)]


def similarity(one, other, threshold=0.85):
    return copy_similarity(Fingerprint.of(one.notes), Fingerprint.of(other.notes), threshold)


def grouped(songs):
    prints, fetched = [Fingerprint.of(song.notes) for song in songs], []

    def fetch(song):
        fetched.append(song)
        return prints[song]

    signatures, sizes = np.array([signature(p) for p in prints]), np.array([len(p) for p in prints])
    return list(group_copies(signatures, sizes, fetch, 0.85)), len(fetched)


TUNE, ALTO, BASS = line(1, 72), line(2, 58), line(3, 40)
TRIO = song_of(TUNE, ALTO, BASS)


def accompanied(tune, drone):
    chords = Voice.of(
        "drone", np.tile([drone, drone + 7], 240), np.repeat(np.arange(240) / 4, 2), [0.25] * 480
    )
    return Song((Voice.of("tune", tune), chords))


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (song_of(BASS, TUNE, ALTO).transposed(-5), 1),
        (song_of(TUNE, ALTO, BASS, TUNE), 1),
        (
            Song(
                (replace(TRIO.notes, onsets=TRIO.notes.onsets / 2 + 4, durations=TRIO.notes.durations / 3),)
            ),
            1,
        ),
        (song_of(TUNE, changed(ALTO, {5, 20, 40}), BASS), 177 / 180),
        (song_of(TUNE, line(4, 58), line(5, 40)), 0),
        (song_of(line(4, 72), line(5, 58), BASS), 0),
        (song_of(TUNE[:40], ALTO[:40], BASS[:40]), 0),
        (song_of(TUNE, ALTO, BASS, durations=[1.5, 0.5, 1] * 20), 0),
    ],
    ids=["key and order", "doubled", "merged, late, fast", "edited", "harmony", "bass", "excerpt", "rhythm"],
)
def test_what_is_a_copy(other, expected):
    assert similarity(TRIO, other) == similarity(other, TRIO) == pytest.approx(expected)


def test_a_note_left_out_does_not_displace_the_rest():
    assert similarity(song_of(TUNE), song_of(TUNE[:9] + TUNE[10:])) == pytest.approx(59 / 60)


@pytest.mark.parametrize("drone", [36, 96])
def test_a_busy_drone_does_not_outvote_the_tune(drone):
    assert similarity(accompanied(TUNE, drone), accompanied(line(9, 72), drone)) == 0
    assert similarity(accompanied(TUNE, drone), accompanied(changed(TUNE, {7}), drone)) > 0.99


def test_tiny_songs_must_match_in_full():
    tiny = song_of(TUNE[:12])
    assert similarity(tiny, tiny.transposed(2)) == 1
    assert similarity(tiny, song_of(changed(TUNE[:12], {11}))) == 0


@given(voices(), st.integers(-12, 12), st.sampled_from([1, 2, 3]))
def test_key_speed_and_opening_silence_never_matter(voice, semitones, scale):
    moved = Voice.of("v", voice.pitches + semitones, voice.onsets * scale + 3, voice.durations * scale)
    assert similarity(Song((voice,)), Song((moved,))) == (len(Fingerprint.of(voice)) >= 5)


def test_a_chain_of_near_copies_does_not_join_its_ends():
    first, last = line(1, size=200), line(2, size=200)
    songs = [song_of(last[:cut] + first[cut:]) for cut in range(0, 201, 5)]
    groups, _ = grouped(songs)
    assert len(groups) >= 3
    for group in groups:
        assert all(similarity(songs[next(iter(group))], songs[song]) >= 0.85 for song in group)


def test_thousands_of_copies_are_each_compared_once():
    rng = random.Random(0)
    copies = [song_of(changed(TUNE, rng.sample(range(60), number % 3))) for number in range(3000)]
    groups, fetched = grouped(copies + [song_of(line(seed)) for seed in range(10, 510)])
    assert [sorted(group) for group in groups] == [list(range(3000))]
    assert fetched == 3000


@pytest.fixture(scope="module")
def copies(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("copies")
    tune = [60, 62, 64, 65, 67, 69, 71, 72, 67, 64, 60, 64, 62, 65, 69, 65, 64, 62, 67, 60]
    book = abc_tune("=Air", "CDEF|GABc|GECE|DFAF|EDGC|") + abc_tune("Stub", "CD|") + random_book(20)
    (folder / "book.abc").write_text(book)
    write_midi(folder / "higher.mid", [pitch + 3 for pitch in tune])
    write_midi(folder / "slip.mid", changed(tune, {10}))
    write_midi(folder / "trio.mid", TUNE, ALTO, BASS)
    write_midi(folder / "shuffled.mid", BASS, TUNE, ALTO)
    with scratch_library(url) as library:
        assert not library.index(folder).failed
        yield library


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [{"=Air", "higher", "slip"}, {"trio", "shuffled"}]),
        ({"threshold": 1}, [{"=Air", "higher"}, {"trio", "shuffled"}]),
        ({"where": "source = midi"}, [{"trio", "shuffled"}, {"higher", "slip"}]),
        ({"where": "source = kern"}, []),
    ],
)
def test_groups(copies, options, expected):
    assert [{copy.title for copy in group} for group in copies.duplicates(**options)] == expected
    assert copies.sql("select *").total == 26


@pytest.mark.parametrize("threshold", [0.2, 85, float("nan")])
def test_a_wrong_threshold(copies, threshold):
    with pytest.raises(UsageError, match="threshold must be from"):
        copies.duplicates(threshold=threshold)


def test_exports(cli, copies):
    done = cli("duplicates", "--format", "csv", on=copies)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert list(rows[0]) == ["group", "similarity", "id", "title", "path"]
    assert [row["group"] for row in rows] == list("11122")
    assert "'=Air" in [row["title"] for row in rows]
    assert "too few notes to judge: 1" in done.stderr
    answer = json.loads(cli("duplicates", "--format", "json", on=copies).stdout)
    assert (answer["total"], answer["groups"], answer["hits"][2]["similarity"]) == (5, 2, 0.95)
    assert "shuffled" in cli("duplicates", on=copies).stdout
