"""Finding the header and tracks in a file whose lengths and counts may be wrong."""

import re
import struct
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modulo7.errors import ReadError
from modulo7.limits import MAX_NOTES
from modulo7.plugins.readers.midi import events

# The most that a header can count.
MAX_TRACKS = 0xFFFF

_HEADER = re.compile(rb"MThd\0\0\0.(.{6})", re.DOTALL)
_TRACK = b"MTrk"
_END_OF_TRACK = b"\xff\x2f\0"
_CHUNK_HEAD = 8


class Meta(NamedTuple):
    """A meta event."""

    tick: int
    kind: int
    data: bytes


@dataclass(frozen=True, eq=False)
class Track:
    """A track's note table (see `events`), its meta events, and what was lost from it."""

    notes: events.Table
    metas: list[Meta]
    damage: str | None

    def of_kind(self, kind: int) -> list[Meta]:
        """Return the meta events of one kind, in order."""
        return [meta for meta in self.metas if meta.kind == kind]


class MidiFile(NamedTuple):
    """A file's tracks. `damage` tells of losses outside them."""

    has_patterns: bool
    division: int
    tracks: list[Track]
    damage: str | None


def parse(data: bytes) -> MidiFile:
    """Split a file into tracks. Searching for the header also gets past RIFF and MacBinary wrappers."""
    if not data:
        raise ReadError("the file is empty")
    if not (header := _HEADER.search(data)):
        raise ReadError("not a MIDI file: it has no complete MThd header")
    file_format, declared, division = struct.unpack(">HHH", header[1])
    tracks, damage = _tracks(data, header.end())
    if not tracks:
        raise ReadError("the MIDI file ends before its first track")
    if len(tracks) < declared:
        damage = f"only {len(tracks):,} of {declared:,} tracks are in the file"
    return MidiFile(file_format == 2, division, tracks, damage)


def _tracks(data: bytes, at: int) -> tuple[list[Track], str | None]:
    tracks: list[Track] = []
    note_count = meta_count = 0
    while 0 <= (head := _next_track(data, at)) <= len(data) - _CHUNK_HEAD:
        if _HEADER.search(data, at, head):
            return tracks, "a second MIDI file joined to the first was not read"
        if len(tracks) == MAX_TRACKS:
            raise ReadError(f"the file has more than the limit of {MAX_TRACKS:,} tracks")
        track, at = _track(data, head, len(tracks) + 1)
        tracks.append(track)
        note_count += len(track.notes)
        meta_count += len(track.metas)
        if max(note_count, meta_count) > MAX_NOTES:
            raise _too_many_events()
    return tracks, None


def _too_many_events() -> ReadError:
    return ReadError(f"the file has more than the limit of {MAX_NOTES:,} notes or meta events")


def _declared_end(data: bytes, head: int) -> int:
    return head + _CHUNK_HEAD + int.from_bytes(data[head + 4 : head + _CHUNK_HEAD], "big")


def _is_boundary(data: bytes, at: int) -> bool:
    return at == len(data) or data.startswith(_TRACK, at)


def _next_track(data: bytes, at: int) -> int:
    """Find the next track's head, or -1, without looking inside a well-formed chunk of another kind."""
    tag, end = data[at : at + 4], _declared_end(data, at)
    is_foreign = tag.isalnum() and tag not in (_TRACK, b"MThd") and _is_boundary(data, end)
    return data.find(_TRACK, end if is_foreign else at)


def _track_end(data: bytes, start: int, declared: int) -> int:
    """Return how far a track can reach: its declared end, unless the bytes there contradict that."""
    if _is_boundary(data, declared) or data[declared - 3 : declared] == _END_OF_TRACK:
        return declared
    following = data.find(_TRACK, start)
    reach = len(data) if following < 0 else following
    runs_on = declared == start or data.find(_END_OF_TRACK, declared - 2, reach) >= 0
    return reach if runs_on else min(declared, reach)


def _track(data: bytes, head: int, number: int) -> tuple[Track, int]:
    """Read the track at `head`, and return it with the place to search on from."""
    start, declared = head + _CHUNK_HEAD, _declared_end(data, head)
    end = _track_end(data, start, declared)
    is_exact = (
        end == declared and data.endswith(_END_OF_TRACK, start, end) and data.find(_TRACK, start, end) < 0
    )
    body = np.frombuffer(data, np.uint8, end - start, start)
    notes, metas, reached, outcome, lost = events.scan(body, MAX_NOTES, is_exact)
    if outcome == events.FULL:
        raise _too_many_events()
    damage = None
    if outcome == events.GARBLED:
        damage = f"track {number} is unreadable after byte {start + reached:,}"
    elif outcome == events.MID_EVENT or (outcome == events.END_OF_BYTES and end < declared):
        damage = f"track {number} is cut short"
    elif lost:
        damage = f"track {number} has notes with a pitch over 127"
    kept = [
        Meta(tick, kind, data[start + first : start + last]) for tick, kind, first, last in metas.tolist()
    ]
    return Track(notes, kept, damage), start + reached if outcome == events.END_OF_TRACK else end
