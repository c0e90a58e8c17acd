"""Keys: a tonic and a mode."""

import re
from dataclasses import dataclass

from modulo7.music.pitch import ALTERATIONS, pitch_class, spell, spelling_name

# How many fifths each mode's tonic lies above the major tonic of the same signature.
MODES = {"major": 0, "minor": 3, "dorian": 2, "phrygian": 4, "lydian": -1, "mixolydian": 1, "locrian": 5}
_MODE_NAMES = {**{mode: mode for mode in MODES}, "ionian": "major", "aeolian": "minor"}
_KEY_NAME = re.compile(r"([A-G])[ _-]?(##|bb|sharp|flat|[#♯b♭])?[ _-]*([A-Z]*)", re.IGNORECASE | re.ASCII)
_SIGNS = {**ALTERATIONS, "##": 2, "bb": -2, "sharp": 1, "flat": -1, "": 0}


def parse_mode(text: str) -> str | None:
    """Return the mode that a name, or its first three letters or more, stands for."""
    word = text.lower()
    return next((mode for name, mode in _MODE_NAMES.items() if len(word) > 2 and name.startswith(word)), None)


@dataclass(frozen=True)
class Key:
    """A key such as Bb mixolydian. `tonic` is a spelling (see `pitch`), `mode` one of `MODES`."""

    tonic: int
    mode: str = "major"

    @classmethod
    def parse(cls, text: str) -> "Key | None":
        """Read "CMajor", "F# minor", "Gbm", "E flat" or "Ddor"; None if the text is no key."""
        if not (found := _KEY_NAME.fullmatch(text.strip())):
            return None
        letter, sign, word = found.groups("")
        mode = {"": "major", "M": "major", "m": "minor"}.get(word) or parse_mode(word)
        return cls(spell(letter.upper(), _SIGNS[sign.lower()]), mode) if mode else None

    @classmethod
    def from_signature(cls, signature: int, mode: str) -> "Key":
        """Return the key of this mode that has so many sharps (flats are negative)."""
        return cls(signature + MODES[mode], mode)

    @classmethod
    def on_pitch(cls, pitch: int, mode: str) -> "Key":
        """Return the key on a MIDI pitch or pitch class, spelled with the fewest accidentals."""
        return cls.from_signature((pitch * 7 - MODES[mode] + 5) % 12 - 5, mode)

    @property
    def signature(self) -> int:
        """Sharps in the key signature; flats are negative."""
        return self.tonic - MODES[self.mode]

    @property
    def pitch_class(self) -> int:
        """The tonic in semitones above C."""
        return pitch_class(self.tonic)

    def enharmonics(self) -> list["Key"]:
        """Return every spelling of this key, itself included."""
        return [Key(self.tonic + step, self.mode) for step in (-24, -12, 0, 12, 24)]

    def __str__(self) -> str:
        return f"{spelling_name(self.tonic)} {self.mode}"
