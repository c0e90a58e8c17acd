"""What two ragas share and where they differ, in words."""

import numpy as np

from modulo7.music.raga import Raga, sargam, swara_name
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.usage import Floats, shares, usage_of

_SHOWN_MOVEMENTS = 2
# A movement sets a raga apart if it is this many times commoner there.
_DISTINCTIVE = 4


def _attributes(raga: Raga) -> dict[str, str]:
    chief = {"vadi": raga.vadi, "samvadi": raga.samvadi}
    stated = {
        "thaat": raga.thaat,
        **{name: swara_name(swara) for name, swara in chief.items() if swara is not None},
        "jati": raga.jati,
        "prahar": "-".join(map(str, raga.prahar)),
    }
    return {name: value for name, value in stated.items() if value}


def _movements(weights: Floats) -> str:
    """Write the three-note runs that have most weight."""
    places = np.argsort(-weights, axis=None, kind="stable")[:_SHOWN_MOVEMENTS]
    runs = (np.unravel_index(place, weights.shape) for place in places if weights.flat[place] > 0)
    return ", ".join(sargam(map(int, run)) for run in runs)


def contrast(one: Repertoire, other: Repertoire) -> dict[str, str]:
    """Say what `other` shares with `one`, and how it differs: in notes, movements and attributes."""
    first, second = usage_of(one), usage_of(other)
    ours, theirs = shares(first.turns), shares(second.turns)
    shared = {
        "notes": sargam(np.flatnonzero(first.scale & second.scale).tolist()),
        "movements": _movements(np.minimum(ours, theirs)),
    }
    different = {
        "adds": sargam(np.flatnonzero(second.scale & ~first.scale).tolist()),
        "lacks": sargam(np.flatnonzero(first.scale & ~second.scale).tolist()),
        "favours": _movements(theirs - _DISTINCTIVE * ours),
        "seldom has": _movements(ours - _DISTINCTIVE * theirs),
    }
    stated = _attributes(one.raga)
    for name, value in _attributes(other.raga).items():
        if value == stated.get(name):
            shared[name] = value
        elif name in stated:
            different[name] = f"{value}, not {stated[name]}"
    return {
        column: "; ".join(f"{label} {text}" for label, text in parts.items() if text)
        for column, parts in (("shares", shared), ("differs", different))
    }
