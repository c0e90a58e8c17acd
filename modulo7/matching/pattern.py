"""A tune as someone typed it."""

from dataclasses import dataclass, replace
from itertools import pairwise

from modulo7.errors import QueryError
from modulo7.limits import MAX_PATTERN_NOTES
from modulo7.music.pitch import pitch_name

WILDCARD = "?"
_WIDEST_SPAN = 127


@dataclass(frozen=True)
class Pattern:
    """What a notation makes of typed text.

    Attributes:
        pitches: MIDI numbers, with None for a wildcard: any one note.
        octaves: False if only the pitch classes count.
        durations: Quarter notes from each note to the next, if the text gives a rhythm.
        keyed: False if the text names no key, as intervals do not, so that the first pitch is arbitrary.
        contour: True if only the direction from each pitch to the next counts.
    """

    pitches: tuple[int | None, ...]
    octaves: bool = True
    durations: tuple[float, ...] | None = None
    keyed: bool = True
    contour: bool = False

    def __post_init__(self) -> None:
        if len(self.pitches) > MAX_PATTERN_NOTES:
            raise QueryError(
                f"A tune may have at most {MAX_PATTERN_NOTES} notes; this has {len(self.pitches):,}."
            )
        known = [pitch for _, pitch in self.known]
        if len(known if self.durations is None else self.pitches) < 2:
            raise QueryError('A tune needs at least two notes, such as "C4 D4 E4 C4".')
        if known and not self.contour and max(known) - min(known) > _WIDEST_SPAN:
            raise QueryError(f"The tune spans more than the {_WIDEST_SPAN} semitones that any music can.")
        if self.durations is not None and (
            len(self.durations) != len(self.pitches) or not all(length > 0 for length in self.durations)
        ):
            raise QueryError("A rhythm needs one length, above zero, for each note.")

    @property
    def known(self) -> list[tuple[int, int]]:
        """The place and pitch of each note that is not a wildcard."""
        return [(place, pitch) for place, pitch in enumerate(self.pitches) if pitch is not None]

    @property
    def steps(self) -> list[int | None]:
        """The interval that leads to each note but the first, or None beside a wildcard."""
        return [None if a is None or b is None else b - a for a, b in pairwise(self.pitches)]

    def inverted(self) -> "Pattern":
        """Return the tune upside down, from the same first note."""
        axis = self.known[0][1] if self.known else 0
        return replace(self, pitches=tuple(None if p is None else 2 * axis - p for p in self.pitches))

    def __str__(self) -> str:
        if not self.known:
            notes = [WILDCARD] * len(self.pitches)
        elif self.contour:
            notes = [
                "*",
                *(WILDCARD if s is None else "up" if s > 0 else "down" if s else "same" for s in self.steps),
            ]
        else:
            names = (WILDCARD if pitch is None else pitch_name(pitch) for pitch in self.pitches)
            notes = [name if self.octaves else name.rstrip("-0123456789") for name in names]
        rhythm = (
            f", lasting {' '.join(f'{length:.3g}' for length in self.durations)}" if self.durations else ""
        )
        return " ".join(notes) + ("" if self.octaves or not self.known else " in any octave") + rhythm
