"""The notes and movements of a composition that are foreign to its raga."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modulo7.music.raga import Phrase, sargam, swara_name
from modulo7.ragas.identification import habits_of
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.usage import count_runs, shares, usage_of

# A swara outside the scale is accepted if it is this common in at least two compositions and in half of all.
_ESTABLISHED = 0.01
# A step that the raga has never taken is foreign if it is also less likely than this.
_UNLIKELY = 0.005


@dataclass(frozen=True)
class Finding:
    """Something foreign.

    Attributes:
        kind: "note" or "movement".
        line: Its line, counted from 1.
        note: The place of its first note in the line, counted from 1.
        length: How many notes it spans.
        swaras: What is sung there.
        reason: Why it is foreign.
        bar: Its bar, in a song in Western notation.
    """

    kind: str
    line: int
    note: int
    length: int
    swaras: str
    reason: str
    bar: int | None = None


def allowed_swaras(repertoire: Repertoire) -> NDArray[np.bool_]:
    """Return the raga's scale, with any other swara that its compositions have established."""
    uses = [shares(count_runs([piece.swaras], 0)) >= _ESTABLISHED for piece in repertoire.compositions]
    return np.asarray(usage_of(repertoire).scale | (np.sum(uses, axis=0) >= max(2, len(uses) / 2)))


def _odd_movements(notes: Phrase, repertoire: Repertoire) -> Iterator[tuple[int, int, str]]:
    """Yield the first and last place of each foreign movement among notes that have no repeats."""
    raga, usage, habits = repertoire.raga, usage_of(repertoire), habits_of(repertoire)
    ways = {True: ("aroha", raga.aroha), False: ("avaroha", raga.avaroha)}
    places = [note % 12 for note in notes]
    for at in range(1, len(notes)):
        before, here = places[at - 1], places[at]
        rises = notes[at] > notes[at - 1]
        way, stated = ways[rises]
        passes = at + 1 < len(notes) and (notes[at + 1] > notes[at]) == rises
        omitted = stated and all(swara % 12 != here for swara in stated)
        if passes and omitted and not usage.turns[before, here, places[at + 1]]:
            yield at - 1, at + 1, f"{raga.name}'s {way} leaves out {swara_name(here)}"
        elif before != here and not usage.steps[before, here] and habits.steps[before, here] < _UNLIKELY:
            step = f"{swara_name(before)} to {swara_name(here)}"
            yield at - 1, at, f"nothing known of {raga.name} goes from {step}"


def find_foreign(lines: tuple[Phrase, ...], repertoire: Repertoire) -> list[Finding]:
    """Check each line against a raga. Movements to and from a foreign note are not reported again."""
    allowed, findings = allowed_swaras(repertoire), []
    for number, line in enumerate(lines, 1):
        for place, swara in enumerate(line, 1):
            if not allowed[swara % 12]:
                reason = f"{repertoire.raga.name} has no {swara_name(swara % 12)}"
                findings.append(Finding("note", number, place, 1, swara_name(swara), reason))
        changes = [at for at, swara in enumerate(line) if at == 0 or swara != line[at - 1]]
        notes = tuple(line[at] for at in changes)
        for first, last, reason in _odd_movements(notes, repertoire):
            if all(allowed[swara % 12] for swara in notes[first : last + 1]):
                start, end = changes[first + 1] - 1, changes[last] + 1
                findings.append(
                    Finding("movement", number, start + 1, end - start, sargam(line[start:end]), reason)
                )
    return sorted(findings, key=lambda finding: (finding.line, finding.note))
