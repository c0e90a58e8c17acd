"""The dataset's HDF5 files, of one track or many: the Echo Nest's analysis of each recording."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modulo7.errors import ReadError
from modulo7.extras import require
from modulo7.limits import MAX_NOTES
from modulo7.music import Song
from modulo7.music.chroma import transcribe
from modulo7.music.key import Key
from modulo7.music.song import Bars, KeySignature, Metre, Tempo
from modulo7.plugins.readers.msd.rows import track_id
from modulo7.plugins.readers.signatures import head

Floats = NDArray[np.float64]
_TABLES = ("analysis", "metadata", "musicbrainz")
_USUAL_TEMPO = 120.0
_STEPS_PER_BEAT = 12


def claims(path: Path) -> bool:
    """Tell tracks from other HDF5 files by their groups' names, which needs no h5py."""
    start = head(path)
    return start.startswith(b"\x89HDF") and all(table.encode() in start for table in _TABLES)


def _in_quarters(seconds: Floats, beats: Floats, tempo: float) -> Floats:
    """Count a beat as a quarter, and go on at the track's tempo before the first and after the last."""
    beats = beats if len(beats) else np.zeros(1)
    outside = np.minimum(seconds - beats[0], 0) + np.maximum(seconds - beats[-1], 0)
    counted = np.interp(seconds, beats, np.arange(len(beats))) + (outside * tempo / 60)
    quarters: Floats = np.rint((counted + np.ceil(beats[0] * tempo / 60)) * _STEPS_PER_BEAT) / _STEPS_PER_BEAT
    return quarters


def _array(file: Any, name: str, rows: Any) -> Floats:
    """Return the first row's share of an array, which ends where the next row's begins."""
    whole, starts = file[f"analysis/{name}"], rows[f"idx_{name}"]
    start, end = int(starts[0]), int(starts[1]) if len(starts) > 1 else len(whole)
    if end - start > MAX_NOTES:
        raise ReadError(f"its {name} has more than the limit of {MAX_NOTES:,} rows")
    return np.asarray(whole[start:end], dtype=np.float64)


def _text(cell: bytes) -> str:
    return cell.decode(errors="replace").strip()


def _song(file: Any, place: int) -> Song:
    rows, about = file["analysis/songs"][place : place + 2], file["metadata/songs"][place]
    row, track = rows[0], track_id(_text(rows[0]["track_id"]))
    names = ("segments_pitches", "segments_start", "beats_start", "bars_start")
    chroma, starts, beats, bars = (_array(file, name, rows) for name in names)
    tempo = float(row["tempo"]) if row["tempo"] > 0 else None
    seconds = np.append(starts, starts.max(initial=row["duration"]))
    voice, confidence = transcribe(chroma, _in_quarters(seconds, beats, tempo or _USUAL_TEMPO))
    bar_lines = np.unique(_in_quarters(bars, beats, tempo or _USUAL_TEMPO))
    if has_pickup := len(bar_lines) and bar_lines[0] > 0:
        bar_lines = np.append(0, bar_lines)
    mode = {0: "minor", 1: "major"}.get(int(row["mode"]))
    key = Key.on_pitch(int(row["key"]), mode) if mode and 0 <= row["key"] < 12 else None
    metadata = {
        "track_id": track,
        "artist": _text(about["artist_name"]),
        "album": _text(about["release"]),
        "year": str(file["musicbrainz/songs"][place]["year"] or ""),
    }
    return Song(
        voices=(voice,),
        title=_text(about["title"]) or track,
        metadata={name: text for name, text in metadata.items() if text},
        bars=Bars.of(bar_lines, np.arange(len(bar_lines)) + (not has_pickup)) if len(bar_lines) else None,
        key_signatures=(KeySignature(0, key.signature, key.mode),) if key else (),
        # 0 and 1 mean that no metre was found.
        metres=(Metre(0, int(row["time_signature"]), 4),) if row["time_signature"] > 1 else (),
        tempos=(Tempo(0, tempo),) if tempo else (),
        confidence=round(confidence, 3),
    )


def read(path: Path) -> Iterator[Song | ReadError]:
    """Yield each track, with one voice of the notes and chords in its chroma."""
    require("msd", "Reading HDF5", "h5py")
    import h5py

    try:
        with h5py.File(path, locking=False) as file:
            if "analysis/segments_pitches" not in file:
                raise ReadError("it is a summary, which has no chroma; index the tracks' own files")
            for place in range(len(file["analysis/songs"])):
                try:
                    yield _song(file, place)
                except ReadError as error:
                    yield ReadError(f"track {place + 1:,}: {error}")
    except (OSError, KeyError, ValueError, IndexError) as error:
        raise ReadError(f"it is damaged, or not laid out as the Million Song Dataset is: {error}") from error
