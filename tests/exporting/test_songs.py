from dataclasses import replace
from io import BytesIO

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from modulo7 import read, to_midi, to_musicxml, write
from modulo7.errors import UsageError
from modulo7.music import Bars, KeySignature, Metre, Song, Tempo, Voice

SONG = Song(
    voices=(
        Voice.of("Сопрано", [66, 69, 71, 73, 74, 78], durations=[1, 1 / 3, 1 / 3, 1 / 3, 3.5, 2.5]),
        Voice.of("Piano", [38, 50, 69, 74, 74], [1, 1, 1, 2, 3], [6, 6, 2, 2, 2]),
    ),
    title="茉莉花 <b>& co",
    composer="Antonín Dvořák",
    lyrics="好一朵美丽的茉莉花\nЛа-ла, la la",
    bars=Bars.of([0, 1, 4, 7], [0, 1, 2, 3]),
    key_signatures=(KeySignature(0, 3, "minor"), KeySignature(5, -2)),
    metres=(Metre(0, 3, 4), Metre(7, 6, 8)),
    tempos=(Tempo(0, 100), Tempo(2.5, 60)),
)
LENGTHS = st.sampled_from([1 / 8, 1 / 6, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 1.5, 2.5, 7, 85 / 256])


def notes(voice):
    return sorted(zip(voice.onsets.tolist(), voice.pitches.tolist(), voice.durations.tolist(), strict=True))


def again(song, path):
    write(song, path, force=True)
    return read(path)[0]


@pytest.mark.parametrize("suffix", ["mid", "musicxml"])
def test_a_song_comes_back(tmp_path, suffix):
    back = again(SONG, tmp_path / f"song.{suffix}")
    assert [(v.name, notes(v)) for v in back.voices] == [(v.name, notes(v)) for v in SONG.voices]
    for fact in ("title", "lyrics", "key_signatures", "metres", "tempos"):
        assert getattr(back, fact) == getattr(SONG, fact)


@pytest.mark.parametrize("suffix", ["mid", "musicxml"])
@given(
    st.lists(
        st.tuples(st.integers(0, 127), LENGTHS, LENGTHS), min_size=1, max_size=9, unique_by=lambda n: n[0]
    )
)
def test_any_rhythm_comes_back(tmp_path_factory, suffix, played):
    pitches, gaps, lengths = zip(*played, strict=True)
    voice = Voice.of("1", pitches, [sum(gaps[:place]) for place in range(len(gaps))], lengths)
    back = again(Song((voice,)), tmp_path_factory.getbasetemp() / f"any.{suffix}")
    assert [notes(voice) for voice in back.voices] == [notes(voice)]


def test_the_composer_is_written(tmp_path):
    assert again(SONG, tmp_path / "a.musicxml").composer == SONG.composer
    assert again(SONG, tmp_path / "a.mid").composer == SONG.composer


def test_many_voices_avoid_the_drums(tmp_path):
    song = Song(tuple(Voice.of(f"v{number}", [40 + number]) for number in range(40)))
    assert 9 not in {m.channel for m in mido.MidiFile(file=BytesIO(to_midi(song))) if not m.is_meta}
    assert list(map(notes, again(song, tmp_path / "a.mid").voices)) == list(map(notes, song.voices))


@pytest.mark.parametrize("suffix", ["mid", "musicxml"])
def test_a_note_inside_one_of_its_pitch_keeps_its_length(tmp_path, suffix):
    song = Song((Voice.of("1", [60, 60, 60], [0, 0, 1], [6, 6, 1]),))
    assert notes(again(song, tmp_path / f"a.{suffix}").notes) == notes(song.notes)


def test_played_notes_are_quantised(tmp_path):
    voice = Voice.of("1", [60, 62, 64, 65, 67], [0.02, 0.98, 1.35, 1.65, 2.03], [0.9, 0.3, 0.33, 0.3, 1.93])
    back = again(Song((voice,), performed=True), tmp_path / "a.musicxml")
    assert back.notes.durations.tolist() == pytest.approx([1, 1 / 3, 1 / 3, 1 / 3, 2])


def test_an_excerpt_has_the_signatures_in_force_and_its_colours():
    score = etree.fromstring(to_musicxml(SONG, bars=(3, 3), voices=["Сопрано"], coloured=[(5.5, 78)]))
    assert score.xpath("//measure/@number") == ["3"]
    assert score.xpath("//fifths/text() | //beats/text() | //note[@color]//step/text()") == ["-2", "6", "F"]
    assert etree.fromstring(to_musicxml(SONG, onsets=(2, 4))).xpath("part[1]/measure/@number") == ["1", "2"]


def test_music21_reads_the_same_notes():
    from music21 import converter

    part = converter.parseData(to_musicxml(replace(SONG, title="\x00")).decode(), format="musicxml").parts[0]
    found = [
        (float(n.offset), n.pitch.midi, float(n.quarterLength)) for n in part.stripTies().flatten().notes
    ]
    assert found == notes(SONG.voices[0])


def test_nothing_is_overwritten_or_left_half_written(tmp_path):
    (path := tmp_path / "a.mid").write_text("mine")
    with pytest.raises(UsageError, match="--force"):
        write(SONG, path)
    with pytest.raises(UsageError, match="no notes"):
        write(Song(), path, force=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_the_command_writes_one_tune_of_a_book(cli, tmp_path):
    (book := tmp_path / "book.abc").write_text("X:1\nT:One\nK:C\nCDE|\n\nX:2\nT:Two\nK:C\nEDC|\n")
    assert "Choose one" in cli("export", book, "-o", tmp_path / "a.mid").stderr
    assert cli("export", f"{book}#2", "-o", tmp_path / "a.mid").returncode == 0
    assert read(tmp_path / "a.mid")[0].title == "Two"
