"""A song as a standard MIDI file: a track of signatures and words, then one track for each voice."""

from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
from mido import Message, MetaMessage, MidiFile, MidiTrack

from modulo7.errors import UsageError
from modulo7.music import Song, Voice
from modulo7.music.key import Key
from modulo7.music.pitch import spelling_name
from modulo7.music.time import TICKS_PER_QUARTER, to_ticks

_CHANNELS = [channel for channel in range(16) if channel != 9]
_USUAL_DIVISION, _FINEST_DIVISION = 480, 30_240
_MAX_DIVISION, _MAX_DELTA, _MAX_MICROSECONDS = 2**15 - 1, 2**28 - 1, 2**24 - 1
_VELOCITY = 80
_NO_BRACES = str.maketrans("{}", "()")

# A time in quarter notes, and its message.
_Event = tuple[float, Any]


def _division(events: list[list[_Event]]) -> int:
    """Return ticks per quarter that hold every time exactly, if MIDI has such."""
    times = to_ticks([time for track in events for time, _ in track])
    needed = TICKS_PER_QUARTER // int(np.gcd.reduce(times, initial=TICKS_PER_QUARTER))
    fitting = (int(np.lcm(needed, _USUAL_DIVISION)), needed, _FINEST_DIVISION)
    return next(division for division in fitting if division <= _MAX_DIVISION)


def _words(song: Song) -> Iterator[Any]:
    if song.title:
        yield MetaMessage("track_name", name=song.title)
        # Unlike a track's name, the karaoke tag is a title even if it reads "Piano".
        yield MetaMessage("text", text=f"@T{song.title}")
    if rights := song.metadata.get("copyright") or song.metadata.get("rights"):
        yield MetaMessage("copyright", text=rights)
    if song.composer:
        # The MIDI Association's song information tag (RP-026).
        yield MetaMessage("lyrics", text=f"{{#Composer={song.composer.translate(_NO_BRACES)}}}{{#}}")
    if song.lyrics:
        yield MetaMessage("lyrics", text=f"\n{song.lyrics}\n")


def _signatures(song: Song) -> Iterator[_Event]:
    metres = list(song.metres)
    if metres and song.bars and len(song.bars) > 1 and song.bars.onsets[1] < metres[0].quarters:
        # Stating the metre again after a pickup makes sequencers start a bar there.
        metres.insert(1, metres[0]._replace(onset=float(song.bars.onsets[1])))
    for onset, beats, unit in metres:
        if beats < 256 and unit.bit_count() == 1:
            yield onset, MetaMessage("time_signature", numerator=beats, denominator=unit)
    for onset, sharps, mode in song.key_signatures:
        usual = sharps if abs(sharps) <= 7 else (sharps + 5) % 12 - 5
        key = Key.from_signature(usual, "minor" if mode == "minor" else "major")
        yield onset, MetaMessage("key_signature", key=spelling_name(key.tonic) + "m" * (mode == "minor"))
    for onset, bpm in song.tempos:
        yield onset, MetaMessage("set_tempo", tempo=min(max(round(60e6 / bpm), 1), _MAX_MICROSECONDS))


def _notes(voice: Voice, place: int) -> Iterator[_Event]:
    """A channel releases equal pitches in the order struck, so a note inside another needs a further one."""
    yield 0.0, MetaMessage("track_name", name=voice.name)
    starts = to_ticks(voice.onsets)
    notes = zip(
        starts.tolist(), (starts + to_ticks(voice.durations)).tolist(), voice.pitches.tolist(), strict=True
    )
    last_ends: defaultdict[int, list[int]] = defaultdict(lambda: [0] * len(_CHANNELS))
    for start, end, pitch in sorted(notes):
        ends = last_ends[pitch]
        lane = next((lane for lane, last in enumerate(ends) if last <= end), 0)
        ends[lane] = end
        channel = _CHANNELS[(place - lane) % len(_CHANNELS)]
        for time, kind in ((start, "note_on"), (end, "note_off")):
            message = Message(kind, skip_checks=True, channel=channel, note=pitch, velocity=_VELOCITY)
            yield time / TICKS_PER_QUARTER, message


def _track(events: list[_Event], division: int) -> Any:
    track, now = MidiTrack(), 0
    # The sort is stable, so a note ends before the next one starts on the same tick.
    for time, message in sorted(events, key=lambda event: event[0]):
        message.time = round(time * division) - now
        if message.time > _MAX_DELTA:
            raise UsageError("The song has a note or a silence too long for MIDI.")
        now += message.time
        track.append(message)
    return track


def to_midi(song: Song) -> bytes:
    """Return a song as a MIDI file, with its text in UTF-8."""
    if not song.voices:
        raise UsageError(f"“{song.title}” has no notes to write.")
    events = [[*((0.0, message) for message in _words(song)), *_signatures(song)]]
    events += [list(_notes(voice, place)) for place, voice in enumerate(song.voices)]
    division, content = _division(events), BytesIO()
    tracks = [_track(track, division) for track in events]
    MidiFile(ticks_per_beat=division, charset="utf-8", tracks=tracks).save(file=content)
    return content.getvalue()
