import shutil
import subprocess
import sys

import mutagen
import numpy as np
import pytest
import soundfile
from mutagen import id3

from modulo7 import read
from modulo7.errors import ReadError
from modulo7.music.pulse import find_timing
from modulo7.plugins.readers.audio import recording
from modulo7.plugins.readers.audio.pitch import track_pitch
from tests.instruments import RATE, TIMBRES, chords, line, named_right, tanpura, tone

TUNE = [60, 60, 62, 64, 64, 65, 67, 67, 72, 71, 69, 67, 65, 64, 62, 62, 60, 55, 57, 60]
YAMAN = [-1, 2, 4, 2, 0, -1, 2, 4, 6, 7, 6, 4, 6, 9, 11, 12, 11, 9, 7, 6, 4, 2, 4, 2, -1, 2, 0]
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


def save(path, sound):
    soundfile.write(path, sound, RATE)
    return path


def pitches(path):
    return read(path)[0].voices[0].pitches.tolist()


def converted(folder, name):
    source = save(folder / "source.wav", line(TUNE))
    command = ["ffmpeg", "-v", "error", "-i", source, "-metadata", "artist=Zoë", folder / name]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    return folder / name


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_each_format_whole_and_cut_short(tmp_path, suffix):
    path = save(tmp_path / f"tune.{suffix}", line(TUNE))
    (song,) = read(path)
    assert song.notes.pitches.tolist() == TUNE
    assert (song.source, song.damage) == ("mp3" if suffix == "mp3" else "audio", None)
    assert song.performed
    assert song.confidence > 0.8
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    assert "cut short" in read(path)[0].damage


@pytest.mark.parametrize("timbre", TIMBRES)
def test_instruments_alone_and_in_chords(tmp_path, timbre):
    assert pitches(save(tmp_path / "line.wav", line(TUNE, timbre=timbre))) == TUNE
    played, sound = chords(10, timbre, seed=7)
    assert sum(named_right(read(save(tmp_path / "chords.wav", sound))[0], played)) >= 9


@pytest.mark.parametrize("shift", [0.48, np.linspace(0, 0.9, 60), 38], ids=["sharp", "drifting", "whistled"])
def test_intervals_survive(tmp_path, shift):
    found = pitches(save(tmp_path / "tune.wav", line(np.array(TUNE * 3) + shift)))
    assert np.diff(found).tolist() == np.diff(TUNE * 3).tolist()


def test_blocks_join_and_key_and_tempo_are_estimated(tmp_path):
    (song,) = read(save(tmp_path / "long.mp3", line(TUNE * 3, 0.6, "piano")))
    assert song.notes.pitches.tolist() == TUNE * 3
    assert song.notes.onsets / 2 == pytest.approx(np.arange(60) * 0.6, abs=0.05)
    assert (str(song.key), song.key_signatures, song.tempos) == ("C major", (), ())
    assert find_timing(song).tempo == pytest.approx(100, rel=0.03)


def test_an_accompanied_tune_keeps_its_melody(tmp_path):
    triads = [(48, 52, 55), (43, 47, 50), (41, 45, 48), (43, 47, 50)]
    backing = np.concatenate([sum(tone(pitch, 1.5, "strings") for pitch in triad) for triad in triads])
    tune = [72, 76, 79, 76, 74, 79, 83, 79, 77, 81, 84, 81, 79, 74, 71]
    (song,) = read(save(tmp_path / "band.wav", line(tune, 0.4, "strings") + 0.6 * backing))
    assert [voice.name for voice in song.voices] == ["melody", "chords"]
    assert song.voices[0].pitches.tolist() == tune


def test_quiet_channels_of_opposite_sign(tmp_path):
    assert pitches(save(tmp_path / "tune.wav", np.outer(line(TUNE), (0.02, -0.02)))) == TUNE


@pytest.mark.parametrize("listen", [read, track_pitch])
@pytest.mark.parametrize(
    ("level", "slope", "message"), [(0, 0, "silent"), (0.1, 0, "noise"), (0.1, 1, "noise")]
)
def test_silence_and_noise_are_not_songs(tmp_path, listen, level, slope, message):
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=4 * RATE))
    noise = np.fft.irfft(spectrum / (1 + np.arange(len(spectrum))) ** slope)
    with pytest.raises(ReadError, match=f"recording.*{message}$"):
        listen(save(tmp_path / "take.wav", level * noise / noise.std()))


@pytest.mark.parametrize("content", [b"", b"RIFF", b"#EXTM3U\nother.wav\n"])
def test_other_content_is_refused(tmp_path, content):
    save(tmp_path / "other.wav", line(TUNE[:4]))
    (tmp_path / "take.m4a").write_bytes(content)
    with pytest.raises(ReadError, match="not sound that can be decoded"):
        read(tmp_path / "take.m4a")


def test_the_length_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "MAX_RECORDING_SECONDS", 1)
    with pytest.raises(ReadError, match="longer than the limit"):
        read(save(tmp_path / "take.wav", line(TUNE)))


@pytest.mark.parametrize("suffix", ["mp3", "wav", "flac", "ogg"])
def test_tags(tmp_path, suffix):
    path = save(tmp_path / f"take.{suffix}", line(TUNE[:6]))
    file = mutagen.File(path)
    if suffix in ("mp3", "wav"):
        file.update(
            {"TIT2": id3.TIT2(3, "Été"), "TPE1": id3.TPE1(3, "彼"), "TDRC": id3.TDRC(3, "1999-01-02")}
        )
    else:
        file.update({"TITLE": "Été", "artist": "彼", "date": "1999-01-02"})
    file.save()
    (song,) = read(path)
    assert (song.title, song.metadata, song.damage) == ("Été", {"artist": "彼", "year": "1999"}, None)


@needs_ffmpeg
@pytest.mark.parametrize("name", ["-i a:b; $x.m4a", "take.webm"])
def test_ffmpeg_formats(tmp_path, monkeypatch, name):
    path = converted(tmp_path, name)
    monkeypatch.chdir(tmp_path)
    (song,) = read(name)
    assert (song.notes.pitches.tolist(), song.metadata, song.damage) == (TUNE, {"artist": "Zoë"}, None)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    if path.suffix == ".webm":
        assert read(path)[0].damage
    else:
        with pytest.raises(ReadError, match="could not decode"):
            read(path)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ReadError, match="install ffmpeg"):
        read(path)


def test_a_solo_loads_neither_librosa_nor_torch(tmp_path):
    code = (
        "import sys, modulo7; modulo7.read(sys.argv[1]); assert not {'librosa', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, save(tmp_path / "take.wav", line(TUNE))], check=True)


def test_a_recording_finds_its_score_and_is_selected(tmp_path, tunes, tunes_folder, library):
    score = next(song for path in sorted(tunes_folder.rglob("*.abc")) for song in read(path))
    melody = score.voices[0].melody
    sound = line(melody.pitches - 2.3, melody.durations * 0.5, "piano")
    assert tunes.similar(save(tmp_path / "take.mp3", sound))[0].title == score.title
    save(tmp_path / "other.wav", sound)
    assert not library.index(tmp_path).failed
    assert [hit.title for hit in library.sql("select mp3 where transcribed = true")] == ["take"]
    assert {hit.title for hit in library.sql("select audio")} == {"take", "other"}


@pytest.mark.parametrize("drone", [0, 1])
def test_a_raga_at_an_odd_tonic(tmp_path, tunes, drone):
    sound = line(56.45 + np.array(YAMAN), [0.4] * (len(YAMAN) - 1) + [1], "strings")
    path = save(tmp_path / "alap.wav", sound + drone * tanpura(44.45, len(sound)))
    assert [voice.name for voice in read(path)[0].voices] == ["melody", "drone"][: 1 + drone]
    assert tunes.ragas.identify(path)[0].title == "Yaman"
