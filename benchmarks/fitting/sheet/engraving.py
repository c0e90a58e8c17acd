"""Engrave a staff of random music, noting where each symbol is. The music need not make sense."""

from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np

from benchmarks.fitting.sheet.canvas import END, Canvas
from benchmarks.fitting.sheet.surroundings import surround
from modulo7.plugins.readers.sheet.tokens import BASS_SHIFT, FLAT_STEPS, REACH, SHARP_STEPS, Kind, Token

_ACCIDENTALS = (None, 0xE262, 0xE260, 0xE261, 0xE263, 0xE264)
_HEADS = (0xE0A0, 0xE0A2, 0xE0A3, *[0xE0A4] * 5)
_ORNAMENTS = (0xE4A0, 0xE4A2, 0xE4A2, 0xE4A4, 0xE4C0, 0xE566, 0xE567, 0xE56C, 0xE610, 0xE612, 0xE047, 0xE522)


@dataclass
class _Head:
    x: float
    y: float
    width: float
    label: int
    up: bool = True


class _Engraver:
    def __init__(self, random: Random) -> None:
        self.random, self.between = random, random.uniform
        self.canvas = Canvas(random)
        self.labels: list[tuple[float, Token]] = []
        self.x = self.start = self.between(0.2, 3) if self.chance(0.6) else -1
        self.gap = 0.35 + 3.2 * random.random() ** 2 + self.between(0, 3) * self.chance(0.15)
        self.stem, self.stem_length = self.between(0.07, 0.17), self.between(3.1, 3.7)
        self.line, self.beam = self.between(0.06, 0.18), self.between(0.42, 0.58)
        self.dot_size, self.dot_gap = self.between(0.17, 0.26), self.between(0.45, 0.85)
        self.step, self.shift = random.randint(-6, 6), 0
        self.last: _Head | None = None
        self.tied = False
        self.plain_flags, self.chords = self.chance(0.3), self.chance(0.08)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def label(self, x: float, token: Token) -> None:
        self.labels.append((x, token))

    def amend(self, head: _Head, **fields: int) -> None:
        x, token = self.labels[head.label]
        self.labels[head.label] = x, token._replace(**fields)

    def staff(self) -> None:
        if self.start > 0:
            if self.chance(0.2):
                self.canvas.box(self.x, self.x + 0.15, -2, 2)
            if self.chance(0.4):
                self.canvas.text(str(self.random.randint(2, 40)), self.x, self.between(3, 4.5), 0.7)
            self.x += self.between(0.4, 1.3)
            self.clef(1)
            self.key()
            if self.chance(0.7):
                self.metre()
            if self.chance(0.12):
                self.bar()
            self.x += self.between(0.3, 1.6)
        end = END - self.between(7, 14) if self.chance(0.3) else END
        while self.x < end:
            self.figure()
            if self.chance(0.3) and self.x < end:
                self.bar()
                self.changes()
        if end < END:
            self.bar(final=True)
            if self.tied:
                self.tie(self.last, _Head(self.x, self.last.y, 0, -1))
        for y in range(-2, 3):
            self.canvas.box(self.start, self.x, y - self.line / 2, y + self.line / 2)
        heads = [(x, (token.position - REACH) / 2) for x, token in self.labels if token.kind == Kind.NOTE]
        surround(self.canvas, heads)

    def changes(self) -> None:
        if self.tied:
            return
        if self.chance(0.03):
            self.clef(0.8)
        if self.chance(0.05):
            if self.chance(0.5):
                self.signature(Kind.KEY_NATURAL, self.random.choice((SHARP_STEPS, FLAT_STEPS)), 3)
            self.key()
        if self.chance(0.13):
            self.metre()

    def clef(self, scale: float) -> None:
        bass = self.chance(0.25)
        self.shift = BASS_SHIFT * bass
        code = 0xE062 if bass else 0xE052 if self.chance(0.05) else 0xE050
        width = self.canvas.symbol(code, self.x, 1 if bass else -1, scale)
        self.label(self.x + width / 2, Token(Kind.BASS if bass else Kind.TREBLE))
        self.x += width + self.between(0.5, 1.4)

    def key(self) -> None:
        if self.chance(0.47):
            self.signature(Kind.KEY_SHARP, SHARP_STEPS, 1)
        elif self.chance(0.75):
            self.signature(Kind.KEY_FLAT, FLAT_STEPS, 2)

    def signature(self, kind: Kind, steps: tuple[int, ...], accidental: int) -> None:
        gap = self.between(-0.05, 0.3)
        for step in steps[: self.random.choice((1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7))]:
            width = self.canvas.symbol(_ACCIDENTALS[accidental], self.x, (step + self.shift) / 2)
            self.label(self.x + width / 2, Token(kind, REACH + step + self.shift))
            self.x += max(width + gap, 0.85)
        self.x += self.between(0.7, 1.4)

    def metre(self) -> None:
        canvas = self.canvas
        if self.chance(0.25):
            cut = self.chance(0.5)
            beats, unit = (2, 1) if cut else (4, 2)
            width = canvas.symbol(0xE08A + cut, self.x, 0, centred=True)
        else:
            beats = self.random.choice((1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 6, 6, 7, 8, 9, 9, 12, 12))
            unit = self.random.choice((1, 1, 2, 2, 2, 2, 3, 3, 3, 4))
            rows = [[0xE080 + int(digit) for digit in str(number)] for number in (beats, 2**unit)]
            width = max(sum(map(canvas.width, row)) for row in rows)
            lettered = self.chance(0.25)
            for y, row, number in zip((1, -1), rows, (beats, 2**unit), strict=True):
                if lettered:
                    canvas.text(str(number), self.x + width / 2, y, tall=self.between(1.8, 2))
                    continue
                x = self.x + (width - sum(map(canvas.width, row))) / 2
                for code in row:
                    x += canvas.symbol(code, x, y * max(1, canvas.height(code) / 2), centred=True)
        self.label(self.x + width / 2, Token(Kind.METRE, beats=beats, unit=unit))
        self.x += width + self.between(0.7, 1.8)

    def bar(self, final: bool = False) -> None:
        shape = self.random.choices(
            ("|", "||", "|I", ":|I", "I|:", ":|I|:", ":II:"), (20, 2, 2, 2, 2, 1, 0.5)
        )[0]
        left, gap, thin = self.x, self.between(0.25, 0.5), self.between(0.1, 0.22)
        for part in shape:
            width = {"|": thin, "I": self.between(0.45, 0.65), ":": 0.4}[part]
            if part == ":":
                for y in (-0.5, 0.5):
                    self.canvas.dot(self.x + 0.2, y, self.dot_size)
            else:
                self.canvas.box(self.x, self.x + width, -2, 2)
            self.x += width + gap
        self.x -= gap
        self.label((left + self.x) / 2, Token(Kind.BAR))
        if not final:
            if self.chance(0.08):
                y = self.between(3.8, 5.5)
                self.canvas.box(self.x, self.x + self.between(6, 20), y, y + 0.12)
                self.canvas.box(self.x, self.x + 0.12, y - self.between(1.4, 2.4), y)
                self.canvas.text(self.random.choice(("1.", "2.", "1", "2")), self.x + 1.2, y - 1, 0.75)
            self.x += self.between(0.7, 1.8)

    def figure(self) -> None:
        """Draw a rest, a note, or a group that shares a beam or a triplet's number."""
        choose = self.random.choices
        if self.chance(0.13) and not self.tied:
            self.rest()
            return
        triplet, beamed = self.chance(0.09), self.chance(0.33)
        if triplet:
            value = choose((3, 4, 5), (1, 6, 1.5))[0]
            rhythm, beamed = [(value, 0)] * choose((3, 6), (6, 1))[0], value > 3 and self.chance(0.9)
        elif beamed:
            base = choose((4, 5, 6), (7, 3, 0.4))[0]
            cells = [[(base, 0)], [(base, 1), (base + 1, 0)], [(base + 1, 0), (base, 1)], [(base + 1, 0)] * 2]
            rhythm = [
                note
                for cell in choose(cells, (10, 2, 0.5, 1.3), k=choose((2, 3, 4), (3, 2, 2))[0])
                for note in cell
            ]
            rhythm = rhythm[: self.random.choice((2, 3, 4, 6, 6))]
        else:
            value = choose(range(7), (0.5, 1.5, 4, 9, 6, 2, 0.4))[0]
            rhythm = [(value, choose((0, 1, 2), (75, 23, 2))[0])]
        steps = [self.step if self.tied and not place else self.wander() for place in range(len(rhythm))]
        up = (max(steps) + min(steps) + self.between(-1, 0.5) < 0) != self.chance(0.07)
        heads = [self.note(step, *length, up, beamed) for step, length in zip(steps, rhythm, strict=True)]
        if beamed:
            self.beams(heads, [value for value, _ in rhythm], up)
        if triplet:
            for first in range(0, len(heads), 3):
                self.triplet(heads[first : first + 3], up, beamed, len(heads) > 3)
        if self.chance(0.15):
            if len(heads) > 1 and (len(heads) > 2 or steps[0] != steps[1]):
                self.slur(heads, up)
        elif self.chance(0.12):
            self.tied = True

    def wander(self) -> int:
        leap = self.random.choice((-4, -3, -2, -2, -1, -1, -1, 0, 0, 1, 1, 1, 2, 2, 3, 4))
        self.step += leap
        if abs(self.step) > REACH or self.chance(0.06 + 0.2 * (abs(self.step) > 7)):
            self.step = self.random.randint(-7, 7)
        return self.step

    def dots(self, count: int, y: float) -> None:
        for _ in range(count):
            self.x += self.dot_gap
            self.canvas.dot(self.x, y, self.dot_size)

    def advance(self, value: int) -> None:
        self.x += max(0.3, self.gap * 1.35 ** (4 - max(value, 2)) * self.between(0.85, 1.2))

    def rest(self) -> None:
        value = self.random.choices(range(1, 7), (2, 2, 5, 5, 2, 0.4))[0]
        dots = int(self.chance(0.15))
        width = self.canvas.symbol(0xE4E2 + value, self.x, value == 1, centred=value == 3)
        self.label(self.x + width / 2, Token(Kind.REST, value=value, dots=dots))
        self.x += width
        self.dots(dots, 0.5)
        self.advance(value)
        self.last = None

    def graces(self, step: int) -> None:
        canvas, scale = self.canvas, self.between(0.58, 0.72)
        count = self.random.choice((1, 1, 1, 2, 3))
        left, top = None, step / 2 + self.between(2.6, 3.4)
        for _ in range(count):
            y = (step + self.random.choice((-1, 1, 1, 2))) / 2
            self.ledgers(y, scale * 1.2)
            self.x += canvas.symbol(0xE0A4, self.x, y, scale, centred=True)
            canvas.box(self.x - 0.09, self.x, y, top)
            left = left or self.x
            self.x += 0.4
        if count == 1:
            canvas.symbol(self.random.choice((0xE240, 0xE240, 0xE242)), left - 0.05, top, scale)
            if self.chance(0.5):
                canvas.polygon([(left - 0.5, top - 1.7), (left + 0.8, top - 0.6), (left + 0.8, top - 0.7)])
        else:
            for y in (top, top - 0.55):
                canvas.box(left, self.x - 0.4, y - 0.3, y)
        if self.chance(0.4):
            canvas.arc(self.x - 0.8, step / 2 - 0.4, self.x + 0.9, step / 2 - 0.8, -0.4)
        self.x += self.between(0.1, 0.8)

    def ledgers(self, y: float, width: float) -> None:
        over, half = self.between(0.2, 0.45), self.line * self.between(0.5, 0.9)
        for line in range(3, int(abs(y)) + 1):
            level = line if y > 0 else -line
            self.canvas.box(self.x - over, self.x + width + over, level - half, level + half)

    def note(self, step: int, value: int, dots: int, up: bool, beamed: bool) -> _Head:
        canvas, y = self.canvas, step / 2
        if self.chance(0.035) and not self.tied:
            self.graces(step)
        accidental = 0 if self.tied else self.random.choices(range(6), (82, 6.5, 5, 5.5, 0.6, 0.4))[0]
        if accidental:
            self.x -= self.between(0, max(0, min(self.gap - 0.5, 1))) * bool(self.last)
            self.x += canvas.symbol(_ACCIDENTALS[accidental], self.x, y) + self.between(0.12, 0.5)
        width = canvas.symbol(_HEADS[value] + (not value and self.chance(0.5)), self.x, y, centred=True)
        self.ledgers(y, width)
        head = _Head(self.x, y, width, len(self.labels), up)
        self.label(self.x + width / 2, Token(Kind.NOTE, REACH + step, value, dots, accidental))
        side = 1 if up else -1
        flagged = value > 3 and not beamed
        below = self.chord(head, value) if self.chords and step > -4 and (up or not beamed) else 0
        if value > 1 and not beamed:
            length = self.stem_length + 0.5 * max(0, value - 5) - self.between(0, 0.8) * (y * side > 0)
            tip = side * max(0, side * y + length + below * (not up))
            x = self.draw_stem(head, tip)
            if flagged and self.plain_flags:
                canvas.flags(x + self.stem, tip, value - 3, side)
            elif flagged:
                canvas.symbol(0xE240 + 2 * (value - 4) + (not up), x, tip)
        if self.chance(0.08):
            code = self.random.choice(_ORNAMENTS)
            level = (
                y - side * self.between(1, 1.6) if code < 0xE4B0 else max(2.6, y + 1.3) + self.between(0, 1.5)
            )
            canvas.symbol(code, self.x + (width - canvas.width(code)) / 2, level, centred=code < 0xE4B0)
        if self.tied:
            self.tie(self.last, head)
        elif self.last and self.last.y != y and self.chance(0.04):
            self.slur([self.last, head], up)
        elif self.start > 0 and not self.last and self.x < 15 and not accidental and self.chance(0.08):
            canvas.arc(self.x - 1.7, y - side * 0.5, self.x, y - side * 0.5, -side * 0.35)
            self.amend(head, tie_in=1)
        self.x += width + (0.7 if flagged and up and (not dots or self.chance(0.5)) else 0)
        self.dots(dots, y if step % 2 else y + (0.5 if self.chance(0.93) else -0.5))
        self.advance(value)
        self.last, self.tied = head, False
        return head

    def chord(self, head: _Head, value: int) -> float:
        """Add notes under the melody's, which are not to be read, and return how far down they reach."""
        below = 0.0
        for _ in range(self.random.randint(0, 2)):
            below += self.random.choice((1, 1, 1.5, 2, 2.5))
            self.canvas.symbol(_HEADS[value], head.x, head.y - below, centred=True)
            self.ledgers(head.y - below, head.width)
            if value > 1:
                self.draw_stem(head, head.y - below)
        return below

    def stem_x(self, head: _Head) -> float:
        return head.x + head.width - self.stem if head.up else head.x

    def draw_stem(self, head: _Head, tip: float) -> float:
        x = self.stem_x(head)
        self.canvas.box(x, x + self.stem, head.y + (0.15 if head.up else -0.15), tip)
        return x

    def beams(self, heads: list[_Head], values: list[int], up: bool) -> None:
        side, xs = 1 if up else -1, [self.stem_x(head) for head in heads]
        limit = self.between(0.5, 2)
        slope = min(limit, max(-limit, (heads[-1].y - heads[0].y) * self.between(0.3, 1))) / (xs[-1] - xs[0])
        length = self.between(2.4, 3.5) + 0.5 * (max(values) - 4)
        base = side * (max(side * (head.y - slope * x) for head, x in zip(heads, xs, strict=True)) + length)
        pitch = self.beam + self.between(0.22, 0.34)
        for place, (head, x, value) in enumerate(zip(heads, xs, values, strict=True)):
            self.draw_stem(head, base + slope * x)
            before, after = (
                values[place - 1] if place else 0,
                values[place + 1] if head is not heads[-1] else 0,
            )
            for level in range(4, value + 1):
                if after >= level:
                    other = xs[place + 1] + self.stem
                elif before < level:
                    other = x + (-1.1 if before > 0 and (not after or self.chance(0.8)) else 1.1)
                else:
                    continue
                outer = base - side * pitch * (level - 4)
                inner = outer - side * (self.beam - 0.05)
                corners = ((x, outer), (other, outer), (other, inner), (x, inner))
                self.canvas.polygon([(at, height + slope * at) for at, height in corners])
        self.beam_middle = base + slope * (xs[0] + xs[-1]) / 2

    def triplet(self, heads: list[_Head], up: bool, beamed: bool, bracketed: bool) -> None:
        side, x = 1 if up else -1, (heads[0].x + heads[-1].x) / 2 + heads[0].width * (0.9 if up else 0.2)
        y = self.beam_middle if beamed else side * (max(side * head.y for head in heads) + 3.4)
        if self.chance(0.6 if bracketed else 0.2):
            side = -side
            y = side * max(2, *(side * head.y + 0.6 for head in heads))
        y += side * self.between(0.9, 1.8)
        if self.chance(0.5):
            self.canvas.symbol(0xE883, x - 0.5, y, self.between(0.8, 1), centred=True)
        else:
            self.canvas.text("3", x, y, tall=self.between(1.1, 1.6))
        if bracketed or not beamed or self.chance(0.25):
            left, right = heads[0].x, heads[-1].x + heads[-1].width + 0.2
            for start, stop, hook in ((left, x - 0.9, left), (x + 0.9, right, right)):
                self.canvas.box(start, stop, y - 0.06, y + 0.06)
                self.canvas.box(hook, hook + 0.12, y, y - side * 0.7)
        for head in heads:
            self.amend(head, triplet=int(abs(y) < 5.8))

    def tie(self, first: _Head, second: _Head) -> None:
        side = -1 if first.up else 1
        inset = self.between(0.5, 1.15)
        y = first.y + side * (self.between(0.6, 0.85) if inset < 0.85 else self.between(0.2, 0.65))
        left, right = first.x + first.width * inset, second.x + second.width * (1 - inset)
        if right - left < 1:
            left, right, y = left - 0.6, right + 0.6, first.y + side * 0.7
        self.canvas.arc(left, y, right, y, side * min(self.between(0.5, 1), 0.2 + (right - left) / 8))
        self.amend(first, tie_out=1)
        if second.label >= 0:
            self.amend(second, tie_in=1)

    def slur(self, heads: list[_Head], up: bool) -> None:
        side, first, last = -1 if up else 1, heads[0], heads[-1]
        away = side * self.between(0.7, 1.3)
        clear = max(side * (one.y + two.y - first.y - last.y) / 2 for one, two in pairwise(heads))
        height = side * (self.between(0.4, 1.1) + max(0, clear))
        self.canvas.arc(first.x + 0.6, first.y + away, last.x + 0.6, last.y + away, height)


def engrave(random: Random) -> tuple[np.ndarray, list[tuple[float, Token]]]:
    """Return a damaged strip of bytes, and each symbol with the pixel at its centre."""
    engraver = _Engraver(random)
    engraver.staff()
    return engraver.canvas.scan(), [(6 * x, token) for x, token in engraver.labels if 0 <= x < END]
