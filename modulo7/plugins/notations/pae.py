"""Plaine & Easie Code, version 1, as in the incipits of RISM: `%G-2 $bB @3/4 '4F8GA4B/2''C`."""

import re
from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

from modulo7.errors import QueryError
from modulo7.limits import MAX_PATTERN_NOTES
from modulo7.matching.pattern import Pattern
from modulo7.music.pitch import SEMITONES
from modulo7.plugins.notations.words import REST, Sound, mistake, pattern_of

_TOKEN = re.compile(
    r"""(?P<ignored>%[CFGg][-+*:][1-5]|[{}t])
    | (?P<key>\$(?:[xbn][A-G\[\]]*)?)
    | (?P<metre>@(?:[co]\.?/?)?(?:[0-9]{1,2}(?:/[1-9][0-9]?)?)?)
    | (?P<octave>['’‘]{1,4}|,{1,3}) | (?P<lengths>(?:[0-9]\.{0,4})+) | (?P<accidental>xx?|bb?|n)
    | (?P<note>[A-G?]) | (?P<rest>-) | (?P<bars_rest>=[0-9]{0,4}) | (?P<bar>:?//?:?)
    | (?P<grace>qq|[gqr]) | (?P<join>[+^]) | (?P<open>\() | (?P<close>(?:;[1-9][0-9]?)?\))
    | (?P<figure>!f*) | (?P<same_bar>i) | \S""",
    re.VERBOSE,
)
_QUARTERS = {digit: 16 / 2**place for place, digit in enumerate("0912486357")}
_ACCIDENTALS = {"xx": 2, "x": 1, "n": 0, "b": -1, "bb": -2}
# Repeats multiply, so events are counted as they come. Rests and tied notes need room too.
_MAX_EVENTS = 10 * MAX_PATTERN_NOTES


class _Event(NamedTuple):
    sound: Sound
    length: float


def parse(text: str) -> Pattern:
    """Read an incipit, keeping the top of each chord and no grace notes."""
    incipit = _Incipit()
    for token in _TOKEN.finditer(text):
        if not token.lastgroup:
            raise mistake(text, token, "Plaine & Easie code, such as '4C8DE/2xF")
        if token.lastgroup != "ignored":
            getattr(incipit, token.lastgroup)(token[0])
        if len(incipit.events) > _MAX_EVENTS:
            raise QueryError(f"A tune may have at most {MAX_PATTERN_NOTES} notes; this has more.", text)
    if unclosed := incipit.unclosed():
        start = text.rindex(unclosed)
        raise QueryError(f"This {unclosed} is never closed.", text, (start, start + len(unclosed)))
    lengths = [event.length for event in incipit.events] if incipit.has_rhythm else None
    return pattern_of(text, (event.sound for event in incipit.events), lengths)


def claims(text: str) -> bool:
    """Ask for a clef, key, metre, octave or length before the first note."""
    return bool(
        re.match(r"\s*+[%$@]|[^A-Za-z]*?['’‘,0-9][.{(!-]*+[xbngq]{0,3}[A-G?]", text.lstrip("!{(")[:200])
    )


class _Incipit:
    """The state of reading. Each kind of token has a method of its name."""

    def __init__(self) -> None:
        self.events: list[_Event] = []
        self.has_rhythm = False
        self._signature: dict[str, int] = {}
        self._altered: dict[int, int] = {}
        self._accidental: int | None = None
        self._octave = 4
        self._bar_length = 4.0
        self._lengths: Iterator[float] = cycle([1.0])
        self._unused_length: float | None = None
        self._grace = self._join = ""
        self._last_natural: int | None = None
        self._group: int | None = None
        self._before_group: float | None = None
        self._group_total: float | None = None
        self._figure: int | None = None
        self._bar_start = 0
        self._last_bar = slice(0, 0)

    def unclosed(self) -> str:
        if self._group is not None:
            return "("
        return "!" if self._figure is not None else "qq" if self._grace == "qq" else ""

    def key(self, token: str) -> None:
        self._signature = dict.fromkeys(token[2:], _ACCIDENTALS.get(token[1:2], 0))

    def metre(self, token: str) -> None:
        found = re.search(r"([1-9][0-9]?)/([0-9]+)", token)
        self._bar_length = 4 * int(found[1]) / int(found[2]) if found else 4.0

    def octave(self, token: str) -> None:
        self._octave = 4 - len(token) if token[0] == "," else 3 + len(token)

    def lengths(self, token: str) -> None:
        values = [_QUARTERS[digit] * (2 - 0.5 ** len(dots)) for digit, dots in re.findall(r"(.)(\.*)", token)]
        # A length on each side of an opening bracket: the outer one is that of the whole group.
        if self._group == len(self.events):
            self._group_total = self._before_group
        self._lengths, self._unused_length, self.has_rhythm = cycle(values), values[0], True

    def accidental(self, token: str) -> None:
        self._accidental = _ACCIDENTALS[token]

    def note(self, token: str) -> None:
        natural = 12 * self._octave + 12 + SEMITONES[token] if token in SEMITONES else None
        pitch = None
        if natural is not None:
            if self._accidental is not None:
                self._altered[natural] = self._accidental
            pitch = natural + self._altered.get(natural, self._signature.get(token, 0))
        self._accidental = self._unused_length = None
        if self._grace:
            self._grace = "qq" if self._grace == "qq" else ""
            return
        join, self._join = self._join, ""
        if join == "^" and self.events:
            top = self.events[-1].sound
            if isinstance(top, int) and pitch is not None and pitch > top:
                self.events[-1] = self.events[-1]._replace(sound=pitch)
                self._last_natural = natural
            return
        # A tied note only lengthens the one before, as a rest does.
        is_tied = join == "+" and natural == self._last_natural
        self.events.append(_Event(REST if is_tied else pitch, next(self._lengths)))
        self._last_natural = natural

    def rest(self, _: str) -> None:
        self.events.append(_Event(REST, next(self._lengths)))
        self._unused_length, self._join = None, ""

    def bars_rest(self, token: str) -> None:
        self.events.append(_Event(REST, self._bar_length * int(token[1:] or 1)))

    def bar(self, _: str) -> None:
        self._altered = {}
        self._last_bar, self._bar_start = slice(self._bar_start, len(self.events)), len(self.events)

    def grace(self, token: str) -> None:
        self._grace = "" if token == "r" else token

    def join(self, token: str) -> None:
        self._join = token

    def open(self, _: str) -> None:
        self._group, self._before_group, self._group_total = len(self.events), self._unused_length, None

    def close(self, token: str) -> None:
        start, self._group = self._group, None
        # Brackets round one note are a fermata.
        if start is None or len(group := self.events[start:]) < 2:
            return
        count = int(token[1:-1] or 3)
        scale = 2 ** (count.bit_length() - 1) / count if count not in (2, 4) else 3 / count
        if self._group_total and (written := sum(event.length for event in group)):
            scale = self._group_total / written
        self.events[start:] = [event._replace(length=event.length * scale) for event in group]

    def figure(self, token: str) -> None:
        if self._figure is None:
            self._figure = len(self.events)
            return
        figure, self._figure = self.events[self._figure :], None
        self.events += figure * min(len(token) - 1, _MAX_EVENTS // max(len(figure), 1) + 1)

    def same_bar(self, _: str) -> None:
        self.events += self.events[self._last_bar]
