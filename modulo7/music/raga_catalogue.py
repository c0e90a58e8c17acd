"""The Hindustani ragas that Modulo7 knows before anything is indexed. `ragas.txt` is model-compiled."""

from functools import cache
from importlib.resources import files

from modulo7.music.raga import SWARAS, Phrase, Raga

THAATS = ("asavari", "bhairav", "bhairavi", "bilawal", "kafi", "kalyan", "khamaj", "marwa", "purvi", "todi")
JATIS = {"5": "audav", "6": "shadav", "7": "sampurna"}


def _phrase(text: str) -> Phrase:
    return tuple(
        SWARAS.index(word.strip("'")) + 12 * (word.endswith("'") - word.startswith("'"))
        for word in text.split()
    )


def _raga(line: str) -> Raga:
    names, thaat, chief, sizes, prahars, aroha, avaroha, phrases = map(str.strip, line.split("|"))
    name, *aliases = names.split(", ")
    vadi, samvadi = _phrase(chief)
    return Raga(
        name,
        tuple(aliases),
        thaat or None,
        _phrase(aroha),
        _phrase(avaroha),
        tuple(map(_phrase, phrases.split(","))),
        vadi,
        samvadi,
        "-".join(JATIS[size] for size in sizes),
        tuple(map(int, prahars.split())),
    )


@cache
def catalogue() -> tuple[Raga, ...]:
    """Return the catalogue's ragas in order of name."""
    lines = files(__package__).joinpath("ragas.txt").read_text(encoding="utf-8").splitlines()
    ragas = (_raga(line) for line in lines if not line.startswith("#"))
    return tuple(sorted(ragas, key=lambda raga: raga.name))
