"""A raga with the user's compositions in it: what every raga model learns from."""

from dataclasses import dataclass

from modulo7.music.raga import Phrase, Raga


@dataclass(frozen=True)
class Composition:
    """A song as swaras, kan swaras included.

    Attributes:
        title: Its title.
        lines: Its tala cycles, or else its lines or phrases.
        id: The stored song's id, if there is one.
    """

    title: str
    lines: tuple[Phrase, ...]
    id: str = ""

    @property
    def swaras(self) -> Phrase:
        """All its notes in order."""
        return tuple(swara for line in self.lines for swara in line)


@dataclass(frozen=True)
class Repertoire:
    """A raga, from the catalogue or else just a name, and its compositions, of which there may be none."""

    raga: Raga
    compositions: tuple[Composition, ...] = ()
