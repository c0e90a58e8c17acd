"""Reading sargam in the dialect that is named, or else in the one that fits."""

import re
from dataclasses import dataclass
from itertools import groupby

from modulo7.errors import QueryError
from modulo7.music.raga import Phrase, sargam
from modulo7.plugins.notations.sargam.dialects import (
    DIALECTS,
    PAPER,
    chosen_dialect,
    dialect_named,
    has_usual_case,
)
from modulo7.plugins.notations.sargam.signs import Sign, scan, tidy, without_hyphens

_SHOWN_SWARAS = 24


class AmbiguousDialectError(QueryError):
    """The text is sargam, but dialects disagree on its notes."""


@dataclass(frozen=True)
class Sargam:
    """Sargam as it was read. `str` shows the dialect, and the swaras in the paper's notation."""

    dialect: str
    signs: tuple[Sign, ...]

    @property
    def lines(self) -> tuple[Phrase, ...]:
        """The swaras, kans included, of each stretch between line ends, `;` and `|`."""
        stretches = groupby(self.signs, lambda sign: sign.kind in ("bar", "end"))
        lines = (tuple(sign.swara for sign in signs if sign.sounds) for _, signs in stretches)
        return tuple(filter(None, lines))

    @property
    def swaras(self) -> Phrase:
        """All the swaras in order, kans included."""
        return tuple(sign.swara for sign in self.signs if sign.sounds)

    def __str__(self) -> str:
        return f"{self.dialect}: {' | '.join(map(sargam, self.lines))}"


def read_sargam(
    text: str, dialect: str | None = None, *, scale: str = "", in_beats: bool = False, wildcards: bool = False
) -> Sargam:
    """Read sargam. The paper's notation wins; other dialects that fit must agree with each other.

    Args:
        text: Such as "'N R G (R)G - M D N S'".
        dialect: Its dialect, where that is in doubt.
        scale: The raga's numbered Carnatic swaras, for text that leaves the numbers out.
        in_beats: Whether the dash in `S-R` is a sustain, as in a grid's cell, rather than a hyphen.
        wildcards: Whether `?` may stand for any note.

    Raises:
        QueryError: If no dialect fits, or several do and they differ.
    """
    text, named = tidy(text), dialect or chosen_dialect()
    tried = [dialect_named(named)] if named else (d for d in DIALECTS.values() if d.likely(text))
    readings: dict[Phrase, Sargam] = {}
    mistakes: list[QueryError] = []
    for candidate in tried:
        try:
            signs = scan(text, candidate, scale, wildcards=wildcards)
        except QueryError as error:
            mistakes.append(error)
            continue
        reading = Sargam(candidate.name, tuple(signs if in_beats else without_hyphens(text, signs)))
        if not reading.swaras:
            raise QueryError('There are no swaras. Write them like "S R G m P".')
        if candidate.name == PAPER and _is_as_in_paper(text):
            return reading
        readings.setdefault(reading.swaras, reading)
    if not readings:
        raise max(mistakes, key=lambda error: error.span or (0, 0))
    if len(readings) > 1:
        listed = "".join(f"\n  {r.dialect}: {opening(swaras)}" for swaras, r in readings.items())
        raise AmbiguousDialectError(f"The sargam fits more than one dialect. Choose with --dialect:{listed}")
    return next(iter(readings.values()))


def _is_as_in_paper(text: str) -> bool:
    """Rule out a small Sa, and a comma between letters unless commas alone part the swaras."""
    return has_usual_case(text) and not (re.search(r"\S,\S", text) and " " in text.strip())


def opening(swaras: Phrase) -> str:
    """Write a tune's first swaras."""
    return sargam(swaras[:_SHOWN_SWARAS]) + " …" * (len(swaras) > _SHOWN_SWARAS)
