import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.errors import ReadError
from modulo7.music.chroma import HARMONIES, QUALITIES, SILENCE, Harmony, recognise, transcribe


def row(*classes):
    return np.isin(np.arange(12), classes).astype(float)


def classes(harmony):
    return {pitch % 12 for pitch in harmony.pitches}


def sounded(harmony, random):
    """Chroma with uneven notes and noise, and other overtones than the templates have."""
    harmonics, chroma, slope = np.arange(1, 13), random.uniform(0, 0.15, 12), random.uniform(1, 2)
    for pitch in harmony.pitches:
        places = (pitch + np.rint(12 * np.log2(harmonics)).astype(int)) % 12
        np.add.at(chroma, places, random.uniform(0.7, 1) * random.uniform(0.7, 1.3, 12) / harmonics**slope)
    return chroma / chroma.max()


@pytest.mark.parametrize("quality", QUALITIES)
def test_harmonies_are_named_through_overtones_and_noise(quality):
    random, played = np.random.default_rng(0), [Harmony(root, quality) for root in range(12)] * 50
    found, _ = recognise([sounded(harmony, random) for harmony in played])
    right = np.mean([classes(HARMONIES[i]) == classes(one) for i, one in zip(found, played, strict=True)])
    print(quality, right)
    assert right >= 0.9


def test_names():
    found, fits = recognise(
        [row(0, 4, 7), row(9, 0, 4), row(2), row(0, 4, 8) + row(4) / 10, row(7, 11, 2, 5)]
    )
    names = [str(HARMONIES[place]) for place in found]
    assert names == ["C major", "A minor", "D", "E augmented", "G dominant seventh"]
    assert fits.min() > 0.99


@given(st.integers(0, 1000), st.integers(0, 11), st.floats(1e-3, 1e3))
def test_scale_does_not_matter_and_transposition_moves_the_root(seed, shift, scale):
    chroma = np.random.default_rng(seed).random((1, 12))
    one, other = (HARMONIES[recognise(rows)[0][0]] for rows in (chroma, np.roll(chroma, shift) * scale))
    assert other == ((one.root + shift) % 12, one.quality)


def test_equal_rows_are_held_and_flat_ones_are_rests():
    chroma = [row(0, 4, 7), row(0, 4, 7), row(), np.ones(12), row(5), row(2)]
    assert recognise(chroma)[0][2:4].tolist() == [SILENCE] * 2
    voice, confidence = transcribe(chroma, [0, 1, 2, 3, 4, 4, 5.5])
    assert voice.pitches.tolist() == [60, 64, 67, 62]
    assert (voice.onsets.tolist(), voice.durations.tolist()) == ([0, 0, 0, 4], [2, 2, 2, 1.5])
    assert confidence == pytest.approx(1)
    assert not len(transcribe(np.zeros((0, 12)), [0]).voice)


@pytest.mark.parametrize(
    ("chroma", "edges"), [(np.ones((12, 2)), range(13)), ([row(0) * np.nan], [0, 1]), ([row(0)], [1, 0])]
)
def test_bad_chroma_is_refused(chroma, edges):
    with pytest.raises(ReadError):
        transcribe(chroma, edges)
