"""A sound file as blocks of mono samples, so that memory does not grow with its length."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modulo7.errors import ReadError
from modulo7.extras import require
from modulo7.limits import MAX_RECORDING_SECONDS
from modulo7.plugins.readers.audio import ffmpeg

Samples = NDArray[np.float32]
Floats = NDArray[np.float64]

RATE = 16_000
HOP = 256
FRAME_SECONDS = HOP / RATE
_BLOCK_FRAMES, _MARGIN_FRAMES = 1_280, 32
_PIECE_SAMPLES = 2**14
_RATES = range(4_000, 768_001)
# A recorder that writes to a pipe cannot know the size, and puts a number from here up.
_UNKNOWN_WAV_SIZE = 0x7FFF0000


class Block(NamedTuple):
    """Some samples, and those of their frames that are not just context shared with a neighbour."""

    samples: Samples
    frames: slice


class Recording:
    """A sound file. Once its blocks have been read, `damage` says what was lost, if anything."""

    def __init__(self, path: Path) -> None:
        require("audio", "Reading a recording", "soundfile", "soxr", "swift_f0")
        self.path = path
        self.damage: str | None = None

    def blocks(self) -> Iterator[Block]:
        """Yield about 20 seconds at a time, at `RATE`."""
        held, first, count = np.empty(0, np.float32), 0, 0
        for piece in self._pieces():
            count += len(piece)
            _check_length(count / RATE)
            held = np.concatenate([held, piece])
            # Waiting for half a block more keeps the last block from being a scrap.
            while len(held) >= (first + _BLOCK_FRAMES * 3 // 2) * HOP:
                last = first + _BLOCK_FRAMES
                yield Block(held[: (last + _MARGIN_FRAMES) * HOP], slice(first, last))
                held, first = held[(last - _MARGIN_FRAMES) * HOP :], _MARGIN_FRAMES
        if len(held) < HOP:
            raise ReadError(self.damage or "the recording is empty")
        yield Block(held, slice(first, len(held) // HOP))

    def _pieces(self) -> Iterator[Samples]:
        started = False
        try:
            for piece in ffmpeg.pieces(self.path, RATE) if ffmpeg.is_needed(self.path) else self._decoded():
                started = True
                yield np.clip(np.nan_to_num(piece), -(2.0**31), 2.0**31)
        except OSError as error:
            raise ReadError(error.strerror or str(error)) from error
        except ReadError as error:
            if not started:
                raise
            self.damage = str(error)

    def _decoded(self) -> Iterator[Samples]:
        import soundfile
        import soxr

        count = 0
        try:
            with soundfile.SoundFile(os.fsencode(self.path)) as file:
                if file.samplerate not in _RATES:
                    raise ReadError(f"its sample rate, {file.samplerate:,} Hz, is not one that music has")
                stated = file.frames if file.frames < 2**62 else 0
                _check_length(stated / file.samplerate)
                # soundfile seeks after each read of a seekable file, which makes an mp3 click.
                file.seekable = lambda: False
                resampler = soxr.ResampleStream(file.samplerate, RATE, 1)
                while len(piece := file.read(_PIECE_SAMPLES, "float32", always_2d=True)):
                    count += len(piece)
                    yield resampler.resample_chunk(_mono(np.nan_to_num(piece, posinf=0, neginf=0)))
                yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
                if count < 0.98 * stated or _lacks_its_end(file.extra_info):
                    raise ReadError(f"the file is cut short after {count / file.samplerate:.1f} seconds")
        except soundfile.LibsndfileError as error:
            cause = "the file is cut short or corrupt" if count else "it is not sound that can be decoded"
            raise ReadError(f"{cause} (expected a whole wav, mp3, flac, ogg, m4a or webm file)") from error


def _mono(channels: Samples) -> Samples:
    """Mix the channels, turning over any that was wired backwards and would cancel the first."""
    likeness = channels[:, 0] @ channels
    signs = np.where(likeness < -0.7 * likeness[0], -1, 1) / channels.shape[1]
    mixed: Samples = channels @ signs.astype(np.float32)
    return mixed


def _lacks_its_end(log: str) -> bool:
    """Read libsndfile's log, since it takes the length of a cut WAV or Ogg file from what is left."""
    sizes = re.search(r"data *: (\d+) \(should be (\d+)\)", log)
    if sizes:
        return int(sizes[2]) < int(sizes[1]) < _UNKNOWN_WAV_SIZE
    return bool(re.search("lacks an end-of-stream|Junk after the last page", log))


def _check_length(seconds: float) -> None:
    if seconds > MAX_RECORDING_SECONDS:
        raise ReadError(f"the recording is longer than the limit of {MAX_RECORDING_SECONDS // 60} minutes")
