from pathlib import Path
from random import Random

import numpy as np
import pytest

from benchmarks import engraving
from benchmarks.fitting.sheet import glyphs
from benchmarks.fitting.sheet.engraving import engrave
from modulo7 import read
from modulo7.errors import ReadError
from modulo7.exporting.musicxml import to_musicxml
from modulo7.plugins.readers.sheet import recognition
from modulo7.plugins.readers.sheet.notes import build_song
from modulo7.plugins.readers.sheet.recognition import read_symbols
from modulo7.plugins.readers.sheet.staves import find_staves


@pytest.mark.parametrize(
    ("metre", "key", "tune"),
    [
        ("3/4", "Eb", "B,2 | E3 F G2 | =A2 A2 B2- | B2 z2 A2 | c4 z d | e6 |]"),
        ("6/8", "A", "A2 c e2 a | g/f/ed ^d2 e | =G3 G2 z | A6 |]"),
        ("4/4", "F bass", "F,,2 A,,2 C,3 B,, | A,4 z4 | ^F,2 G,2 B,2 C2 | F,8 |]"),
    ],
)
def test_an_engraved_tune_is_read_exactly(tmp_path, metre, key, tune):
    (source := tmp_path / "tune.abc").write_text(f"X:1\nT:Tune\nM:{metre}\nL:1/8\nK:{key}\n{tune}\n")
    [truth] = read(source)
    page = engraving.on_paper(engraving.by_verovio(to_musicxml(truth).decode()))
    song = build_song([read_symbols(strip) for strip in find_staves(np.asarray(page)).strips])
    for column in ("pitches", "spellings", "onsets", "durations"):
        assert getattr(song.notes, column).tolist() == getattr(truth.notes, column).tolist()
    assert song.bars.onsets.tolist() == truth.bars.onsets.tolist()
    assert song.time_signature == metre
    assert song.key_signatures[0].sharps == truth.key_signatures[0].sharps
    assert 0.9 < song.confidence <= 1


@pytest.mark.parametrize("width", [1, 601])
def test_an_empty_staff_is_refused(width):
    strip = np.zeros((64, width), np.float32)
    strip[[19, 20, 25, 26, 31, 32, 37, 38, 43, 44]] = 0.5
    with pytest.raises(ReadError, match="no notes"):
        build_song([read_symbols(strip)])


def test_the_weights_are_small():
    assert Path(recognition.__file__).with_name("staff.onnx").stat().st_size < 5_000_000


@pytest.mark.skipif(
    not (glyphs.ABCM2PS_FONT.exists() and glyphs.text_fonts()), reason="the training fonts are not installed"
)
def test_training_strips_are_seeded_and_labelled_as_the_weights_read_them():
    right = 0
    for seed in range(20):
        strip, labels = engrave(Random(seed))
        assert np.array_equal(strip, engrave(Random(seed))[0])
        found = read_symbols(strip / np.float32(255))
        right += [token.kind for token in found[:6]] == [token.kind for _, token in labels[:6]]
    assert right >= 15
