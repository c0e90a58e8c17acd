"""A tune as someone typed it."""

from dataclasses import dataclass

from modulo7.errors import QueryError
from modulo7.limits import MAX_PATTERN_NOTES


@dataclass(frozen=True)
class Pattern:
    """What a notation makes of typed text.

    Attributes:
        pitches: MIDI numbers.
        octaves: False if only the pitch classes count.
    """

    pitches: tuple[int, ...]
    octaves: bool = True

    def __post_init__(self) -> None:
        if len(self.pitches) < 2:
            raise QueryError('A tune needs at least two notes, such as "C4 D4 E4 C4".')
        if len(self.pitches) > MAX_PATTERN_NOTES:
            raise QueryError(
                f"A tune may have at most {MAX_PATTERN_NOTES} notes; this has {len(self.pitches):,}."
            )
