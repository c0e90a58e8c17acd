"""Ragas, and swaras as numbers: semitones above the middle Sa, so that low Ni is -1."""

from collections.abc import Iterable
from dataclasses import dataclass

Phrase = tuple[int, ...]

SWARAS = "SrRgGmMPdDnN"
# The MIDI pitch that songs read from Indian notation give to the middle Sa.
MIDDLE_SA = 60


def swara_name(swara: int) -> str:
    """Write a swara in Swarganga's notation: -1 is "'N" and 12 is "S'"."""
    octave, place = divmod(swara, 12)
    return "'" * -octave + SWARAS[place] + "'" * octave


def sargam(swaras: Iterable[int]) -> str:
    """Write a phrase in Swarganga's notation."""
    return " ".join(map(swara_name, swaras))


@dataclass(frozen=True)
class Raga:
    """What tradition says of a raga. One that is known only from compositions has little but its name.

    Attributes:
        name: Its usual spelling.
        aliases: Its other names.
        thaat: Its parent scale.
        aroha: Its ascent.
        avaroha: Its descent.
        pakad: The phrases by which it is recognised.
        vadi: Its most important swara, from 0 to 11.
        samvadi: Its second most important.
        jati: How many swaras it has going up and coming down, such as "audav-sampurna".
        prahar: The three-hour watches in which it is sung, from 1 (6 to 9 in the morning) to 8.
    """

    name: str
    aliases: tuple[str, ...] = ()
    thaat: str | None = None
    aroha: Phrase = ()
    avaroha: Phrase = ()
    pakad: tuple[Phrase, ...] = ()
    vadi: int | None = None
    samvadi: int | None = None
    jati: str | None = None
    prahar: tuple[int, ...] = ()

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        """The ascent, the descent and the characteristic phrases."""
        return tuple(phrase for phrase in (self.aroha, self.avaroha, *self.pakad) if phrase)
