"""The symbols that the network reports, and the layout of its output. Training shares both."""

from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

# The network answers once for this many columns of pixels.
STRIDE = 2
# Lines and spaces either side of the middle line that fit in a strip.
REACH = 10
# Semitones that each class of accidental adds; the first class is a note without one.
ALTERATIONS = (None, 1, -1, 0, 2, -2)


class Kind(IntEnum):
    """What a symbol is."""

    NOTE = 0
    REST = 1
    BAR = 2
    TREBLE = 3
    BASS = 4
    KEY_SHARP = 5
    KEY_FLAT = 6
    KEY_NATURAL = 7
    METRE = 8


class Token(NamedTuple):
    """A symbol as it looks, whatever the clef and key. Fields that its kind lacks mean nothing.

    Attributes:
        kind: What it is.
        position: Lines and spaces above the bottom of the strip; `REACH` is the middle line.
        value: 0 for a breve, 1 for a whole note, 2 for a half and so on.
        dots: How many dots lengthen it.
        accidental: Its place in `ALTERATIONS`.
        tie_out: 1 if a tie leaves it.
        tie_in: 1 if a tie reaches it.
        triplet: 1 if it is one of three in the time of two.
        beats: The upper number of a time signature.
        unit: The lower number, as a power of two.
        confidence: From 0 to 1.
    """

    kind: int
    position: int = REACH
    value: int = 3
    dots: int = 0
    accidental: int = 0
    tie_out: int = 0
    tie_in: int = 0
    triplet: int = 0
    beats: int = 4
    unit: int = 2
    confidence: float = 1.0


_CLASSES = {
    "kind": len(Kind),
    "position": 2 * REACH + 1,
    "value": 8,
    "dots": 3,
    "accidental": len(ALTERATIONS),
    "tie_out": 2,
    "tie_in": 2,
    "triplet": 2,
    "beats": 13,
    "unit": 5,
}
# Channel 0 says whether a symbol is centred on the column. Each field then has a channel for each class.
CHANNELS = 1 + sum(_CLASSES.values())
HEADS = {
    name: slice(1 + end - _CLASSES[name], 1 + end)
    for name, end in zip(_CLASSES, accumulate(_CLASSES.values()), strict=True)
}
_RHYTHM = ("value", "dots", "triplet")
_FIELDS = {
    Kind.NOTE: ("position", "accidental", "tie_out", "tie_in", *_RHYTHM),
    Kind.REST: _RHYTHM,
    Kind.KEY_SHARP: ("position",),
    Kind.KEY_FLAT: ("position",),
    Kind.METRE: ("beats", "unit"),
}
# For each kind, whether each head applies to it.
APPLIES = [[name == "kind" or name in _FIELDS.get(kind, ()) for name in HEADS] for kind in Kind]
# Where each clef puts the accidentals of a key signature, in steps above the middle line.
SHARP_STEPS = (4, 1, 5, 2, -1, 3, 0)
FLAT_STEPS = (0, 3, -1, 2, -2, 1, -3)
BASS_SHIFT = -2
