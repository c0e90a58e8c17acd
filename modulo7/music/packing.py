"""A song as compact bytes, from which it comes back exactly.

One byte gives the format's version. The rest is deflated: a line of JSON with everything but the
notes, then each column of numbers, as many bytes wide as it needs and split into byte planes.
"""

import zlib
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from modulo7.errors import ReadError
from modulo7.limits import MAX_UNZIPPED_BYTES
from modulo7.music.song import Bars, KeySignature, Metre, Song, Tempo
from modulo7.music.time import TICKS_PER_QUARTER, to_ticks
from modulo7.music.voice import Voice

VERSION = 1
_CHANGES = {"key_signatures": KeySignature, "metres": Metre, "tempos": Tempo}
# A song is the same song wherever its file lies, so the path is left to whoever stores it.
_PLAIN = [field.name for field in fields(Song) if field.name not in {"voices", "bars", "path", *_CHANGES}]


def _steps(values: NDArray[np.int64]) -> NDArray[np.int64]:
    steps = values.copy()
    steps[1:] -= values[:-1]
    return steps


def _columns(song: Song) -> Iterator[NDArray[np.integer[Any]] | NDArray[np.bool_]]:
    for voice in song.voices:
        yield from (voice.pitches, _steps(to_ticks(voice.onsets)), to_ticks(voice.durations))
        yield from (column for column in (voice.spellings, voice.phrase_ends) if column is not None)
    if song.bars is not None:
        yield from (_steps(to_ticks(song.bars.onsets)), _steps(song.bars.numbers))


def pack(song: Song, level: int = zlib.Z_DEFAULT_COMPRESSION) -> bytes:
    """Pack everything but the song's path. Level 0 leaves the compressing to the caller."""
    layouts, planes = [], []
    for column in _columns(song):
        values = column.astype("<i8")
        lowest = int(values.min()) if len(values) else 0
        values -= lowest
        unit = int(np.gcd.reduce(values)) or 1
        values //= unit
        width = (int(values.max(initial=0)).bit_length() + 7) // 8
        layouts.append((len(values), lowest, unit, width))
        planes.append(values.view(np.uint8).reshape(-1, 8)[:, :width].T.tobytes())
    header = {name: getattr(song, name) for name in (*_PLAIN, *_CHANGES)} | {
        "metadata": dict(song.metadata),
        "voices": [(v.name, v.spellings is not None, v.phrase_ends is not None) for v in song.voices],
        "bars": song.bars is not None,
        "columns": layouts,
    }
    line = orjson.dumps(header, default=tuple, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
    return bytes([VERSION]) + zlib.compress(line + b"".join(planes), level)


def _read_columns(layouts: list[list[int]], planes: bytes) -> Iterator[NDArray[np.int64]]:
    offset = 0
    for count, lowest, unit, width in layouts:
        wide = np.zeros((count, 8), dtype=np.uint8)
        wide[:, :width] = np.frombuffer(planes, np.uint8, count * width, offset).reshape(width, count).T
        offset += count * width
        yield wide.view("<i8")[:, 0] * unit + lowest


def unpack(data: bytes, path: str = "") -> Song:
    """Undo `pack`."""
    if data[0] > VERSION:
        raise ReadError(f"the song is stored in format {data[0]}, which needs a newer Modulo7")
    line, _, planes = zlib.decompressobj().decompress(data[1:], MAX_UNZIPPED_BYTES).partition(b"\n")
    header = orjson.loads(line)
    columns = _read_columns(header["columns"], planes)
    voices = tuple(
        Voice(
            name,
            next(columns).astype(np.int16),
            next(columns).cumsum() / TICKS_PER_QUARTER,
            next(columns) / TICKS_PER_QUARTER,
            next(columns).astype(np.int8) if spelled else None,
            next(columns).astype(np.bool_) if phrased else None,
        )
        for name, spelled, phrased in header["voices"]
    )
    bars = (
        Bars(next(columns).cumsum() / TICKS_PER_QUARTER, next(columns).cumsum()) if header["bars"] else None
    )
    plain = {name: header[name] for name in _PLAIN if name in header}
    changes: dict[str, Any] = {
        name: tuple(kind(*row) for row in header[name]) for name, kind in _CHANGES.items()
    }
    return Song(voices=voices, bars=bars, path=path, **plain, **changes)
