"""Notations that read more text than they should be guessed for."""

from collections.abc import Callable
from dataclasses import dataclass

from modulo7.plugins.contracts import Notation


@dataclass(frozen=True)
class GuardedNotation(Notation):
    """A notation that, unless it is asked for by name, is tried only on text that it `claims`."""

    claims: Callable[[str], bool]
