"""Finding a typed tune inside lines, in any key and despite wrong notes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.alignment import Channel, Profile
from modulo7.matching.lines import Lines
from modulo7.matching.pattern import Pattern
from modulo7.matching.views import INTERVALS, START, letters


@dataclass(frozen=True)
class FragmentSearch:
    """Scores lines against a pattern."""

    pattern: Pattern

    @cached_property
    def _steps(self) -> NDArray[np.int16]:
        return self._fold(np.diff(self.pattern.pitches).astype(np.int16))

    def _fold(self, steps: NDArray[np.int16]) -> NDArray[np.int16]:
        return steps if self.pattern.octaves else steps % 12

    @cached_property
    def _profile(self) -> Profile:
        return Profile(np.full(len(self._steps), 4), [Channel.equal_to(self._steps, 6)], 3, 2)

    def grams(self) -> dict[str, list[str]]:
        """Return the n-grams that propose candidates, by view."""
        word = START + letters(self._steps % 12)
        views = (INTERVALS,)
        return {view.name: view.grams([word]) for view in views}

    def scores(self, lines: Lines) -> NDArray[np.float64]:
        """Score each line from 0 to 1, where 1 means that it holds the whole tune."""
        found = self._profile.scan([self._fold(lines.steps)], lines.starts + 1, lines.ends)
        return found.scores / self._profile.perfect_score

    def locate(self, lines: Lines, line: int) -> tuple[int, int]:
        """Return the first and last note of the best match in a line."""
        pairs = self._profile.trace(
            [self._fold(lines.steps[lines.starts[line] + 1 : lines.ends[line]])]
        ).pairs
        return int(pairs[0, 1]), int(pairs[-1, 1]) + 1
