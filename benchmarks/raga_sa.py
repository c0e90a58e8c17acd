"""How often Sa is found, when real compositions are played in a random key and never learned."""

from collections import defaultdict

import numpy as np
from data import DATA

from modulo7 import Song, read
from modulo7.music.voice import Voice
from modulo7.ragas.compositions import as_composition, gathered
from modulo7.ragas.identification import Recogniser
from modulo7.ragas.measuring import in_turn
from modulo7.ragas.repertoire import Composition, Repertoire
from modulo7.ragas.tonic import find_sa, tune_of


def named(file: str) -> list[tuple[str, Composition]]:
    """Read a table of compositions."""
    return [(song.metadata["raga"], as_composition(song)) for song in read(DATA / "ragas" / file)]


def roughly_sung(pitches: list[int], random: np.random.Generator) -> Voice:
    """Vary the notes' lengths, and put a short wrong note before three in ten."""
    at = np.flatnonzero(random.random(len(pitches)) < 0.3)
    wrong = np.take(pitches, at) + random.choice([-1, 1, 2, 12], len(at))
    lengths = np.insert(random.lognormal(0, 0.5, len(pitches)), at, random.uniform(0.04, 0.2, len(at)))
    return Voice.of("1", np.insert(pitches, at, wrong), None, lengths)


def main() -> None:
    """Print the share of right Sas and right ragas under each condition."""
    tested = named("compositions.csv")
    known = gathered(tested + named("phrases.csv"))
    listed = [one.raga for one in known if one.raga.phrases]
    by_catalogue = Recogniser([Repertoire(raga) for raga in listed])
    random, found = np.random.default_rng(0), defaultdict(list)
    for place, piece, rest in in_turn(known, [piece for _, piece in tested]):
        learned = Recogniser([*known[:place], rest, *known[place + 1 :]])
        sa = int(random.integers(48, 72))
        pitches = [sa + swara for swara in piece.swaras]
        solo, drone = (
            Voice.of("1", pitches),
            Voice.of("2", np.resize([-17, -12, -12, -24], len(pitches)) + sa),
        )
        for condition, voices, recognise in (
            ("solo", (solo,), learned),
            ("with a drone", (drone, solo), learned),
            ("with wrong notes", (roughly_sung(pitches, random),), learned),
            ("catalogue alone", (solo,), by_catalogue),
        ):
            tune = tune_of(Song(voices))
            (heard, _), *_ = find_sa(tune, recognise)
            best = int(recognise(tune.swaras(heard), tune.lengths).argmax())
            raga = known[best].raga if recognise is learned else listed[best]
            found[condition].append((heard == sa, raga == rest.raga))
    for condition, trials in found.items():
        right_sa, right_raga = np.mean(trials, axis=0)
        print(f"{condition}: Sa {right_sa:.1%}, raga {right_raga:.1%}, of {len(trials)}")


if __name__ == "__main__":
    main()
