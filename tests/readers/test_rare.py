import zlib
from pathlib import Path

import music21
import pytest

from modulo7 import read
from modulo7.errors import ReadError
from modulo7.plugins.reading import choose_reader

SAMPLES = Path(music21.__file__).parent


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    monkeypatch.delattr(music21.converter, "PickleFilter")


@pytest.mark.parametrize(
    ("name", "source", "voices", "opening"),
    [
        ("musedata/testPrimitive/test01/01.md", "musedata", 1, [69, 73, 76]),  # A clarinet's C E G.
        ("capella/Nu_rue_mit_sorgen.capx", "capella", 3, [60, 62, 65]),
        ("noteworthy/jingle_v175.nwc", "noteworthy", 2, [69, 69, 69]),
        ("noteworthy/cuthbert_test1.nwctxt", "noteworthy", 4, [67, 72, 72]),
    ],
)
def test_music21s_samples(name, source, voices, opening):
    (song,) = read(SAMPLES / name)
    assert (song.source, len(song.voices), song.voices[0].pitches[:3].tolist()) == (source, voices, opening)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "pitches", "durations"),
    [
        ("a.tntxt", "tinyNotation: 3/4 c4 d8 f# g4~\r\ng2 r4", [60, 62, 66, 67], [1, 0.5, 0.5, 3]),
        ("a.vp", "1---c--d---fg---4\r\n", [60, 62, 65, 67], [1, 1, 1, 1]),
    ],
)
def test_typed_formats(tmp_path, encoding, name, text, pitches, durations):
    (tmp_path / name).write_bytes(text.encode(encoding))
    (voice,) = read(tmp_path / name)[0].voices
    assert (voice.pitches.tolist(), voice.durations.tolist()) == (pitches, durations)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", "# Scores\n\nGroup memberships: none\n$ make\n"),
        ("format.md", "```\nGroup memberships: score\n$  K:0 Q:6\n```\n"),
        ("shader.vp", "!!ARBvp1.0\nMOV result.color, vertex.color;\n"),
    ],
)
def test_ordinary_files_are_not_claimed(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert choose_reader(tmp_path / name) is None


@pytest.mark.parametrize("suffix", ["musedata", "capx", "nwc", "nwctxt", "tntxt", "volpiano"])
@pytest.mark.parametrize("data", [b"", b"%% ??"])
def test_bad_files_get_a_cause(tmp_path, suffix, data):
    (path := tmp_path / f"a.{suffix}").write_bytes(data)
    with pytest.raises(ReadError, match=r"no notes|cannot read it as|not a NoteWorthy|not Volpiano|damaged"):
        read(path)


def test_a_compressed_score_is_unpacked_within_a_limit(tmp_path):
    (path := tmp_path / "a.nwc").write_bytes(b"[NWZ]\0" + zlib.compress(bytes(2**25)))
    with pytest.raises(ReadError, match="limit"):
        read(path)


def test_a_noteworthy_staff_is_transposed(tmp_path):
    lines = ["!NoteWorthyComposer(2.0)", "|AddStaff|Name:Clarinet", "|StaffInstrument|Patch:71|Trans:-2"]
    (path := tmp_path / "a.nwctxt").write_text(
        "\n".join([*lines, "|Clef|Type:Treble", "|Note|Dur:Whole|Pos:1"])
    )
    assert read(path)[0].voices[0].pitches.tolist() == [70]
