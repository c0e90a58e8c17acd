"""Fit the default measure on the tuning families that are not held out, and write its constants."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from benchmarks.meertens import is_held_out, unpacked
from modulo7 import Song, read
from modulo7.matching import likeness
from modulo7.matching.likeness import ALIGNMENTS, Melodies, Pairing, Weights, likenesses
from modulo7.matching.lines import Lines
from modulo7.plugins.measures.melody import DIMENSIONS, principal_lines

START = {
    "gap_open": 30, "gap_extend": 12, "no_beats": 8, "no_phrases": 4,
    "pitch_slope": 6, "pitch_cap": 24, "class_cap": 20, "on_beat_cap": 4, "on_accent_cap": 8,
    "step_slope": 2, "step_cap": 14, "length_slope": 2, "length_cap": 8, "rhythm_slope": 2, "rhythm_cap": 8,
    "turn_slope": 2, "turn_cap": 5,
    "strength_slope": 4, "strength_cap": 10, "phrase_slope": 3, "phrase_cap": 14,
}  # fmt: skip
OWN_START = {
    "whole": {"toward_longer": 18, "gap_open": 50, "gap_extend": 7, "class_cap": 12, "length_cap": 25},
    "part": {"toward_longer": 4, "gap_open": 5, "gap_extend": 18},
    "skeleton": {"toward_longer": 4, "gap_open": 8, "gap_extend": 4},
}
RELATIVES, STRANGERS = 4, 60


def projection_of(outlines: np.ndarray, families: np.ndarray) -> np.ndarray:
    """Find the directions in which tunes vary most, against how much variants of one tune do."""
    sizes = np.bincount(families)[families]
    means = np.zeros((families.max() + 1, outlines.shape[1]))
    np.add.at(means, families, outlines / sizes[:, None])
    weights = (sizes > 1) / np.sqrt(sizes)
    within = (outlines - means[families]) * np.sqrt(weights * sizes / np.maximum(sizes - 1, 1))[:, None]
    scatter = within.T @ within / weights.sum() + 0.02 * np.eye(outlines.shape[1])
    return eigh(np.cov(outlines.T), scatter)[1][:, : -DIMENSIONS - 1 : -1]


def held_out_directions(outlines: np.ndarray, families: np.ndarray) -> list[np.ndarray]:
    """Project once without each quarter of the families, to draw strangers as new tunes will."""
    folds = [
        outlines @ projection_of(outlines[families % 4 != n], families[families % 4 != n]) for n in range(4)
    ]
    return [vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in folds]


def plainer(song: Song, *, beats: bool) -> Song:
    """Return the song as ABC or MIDI would give it."""
    voices = tuple(replace(voice, phrase_ends=None) for voice in song.voices)
    return replace(song, voices=voices, metres=song.metres if beats else ())


def term_of(questions: list[Pairing], alignment: str, costs: dict[str, float]) -> np.ndarray:
    return np.array([pairing.term(alignment, costs) for pairing in questions])


def loss_of(scores: np.ndarray) -> tuple[float, np.ndarray]:
    """Each relative should beat all strangers, and above all some relative should come first."""
    relatives, strangers = scores[:, :RELATIVES], scores[:, RELATIVES:]
    rival = logsumexp(strangers, axis=1, keepdims=True)
    margins = np.hstack([rival - relatives, rival - logsumexp(relatives, axis=1, keepdims=True)])
    shares = np.append(np.full(RELATIVES, 1 / RELATIVES), 1) / len(scores)
    pulls = shares * np.exp(-np.logaddexp(0, -margins))
    slopes = np.hstack(
        [
            -pulls[:, :-1] - pulls[:, -1:] * softmax(relatives, axis=1),
            pulls.sum(axis=1, keepdims=True) * softmax(strangers, axis=1),
        ]
    )
    return float((shares * np.logaddexp(0, margins)).sum()), slopes


def best_mix(terms: dict[str, np.ndarray]) -> dict[str, float]:
    stack = np.stack(list(terms.values()), axis=-1)

    def objective(mix):
        loss, slopes = loss_of(stack @ mix)
        return loss, np.einsum("qc,qct->t", slopes, stack)

    found = minimize(objective, np.full(len(terms), 3.0), jac=True, bounds=[(0, None)] * len(terms))
    return dict(zip(terms, found.x.tolist(), strict=True))


class Fitting:
    """Descends on the costs by finite differences, through the very code that searches use."""

    def __init__(self, songs: list[Song], families: np.ndarray, seed: int) -> None:
        self.rng, self.families = np.random.default_rng(seed), families
        self.lines, *self.plain = (
            principal_lines(Lines.of(*versions))[0]
            for versions in (
                songs,
                *([plainer(song, beats=beats) for song in songs] for beats in (True, False)),
            )
        )
        outlines = Melodies(self.lines).outlines
        self.centre = outlines.mean(axis=0)
        self.projection = projection_of(outlines - self.centre, families)
        self.directions = held_out_directions(outlines - self.centre, families)
        self.costs = {name: START | OWN_START[name] for name in ALIGNMENTS}
        self.mix = dict.fromkeys(ALIGNMENTS, 8.0)
        self.queries = np.flatnonzero(np.bincount(families)[families] > 1)

    def weights(self) -> Weights:
        return Weights(self.costs, self.mix, self.centre, self.projection)

    def question(self, query: int) -> Pairing:
        """Pair a tune with a few of its relatives, and then with the strangers most like it."""
        family, vectors = self.families == self.families[query], self.directions[self.families[query] % 4]
        own = [self.lines, self.lines, *self.plain][self.rng.integers(4)].of_songs([query])
        near = np.argsort(np.where(family, np.inf, -vectors @ vectors[query]))
        pool = np.append(near[:200], self.rng.choice(near[200:1500], 120, replace=False))
        hardness = likenesses(Melodies(own), Melodies(self.lines.of_songs(pool)), self.weights())[0]
        family[query] = False
        relatives = np.resize(self.rng.permutation(np.flatnonzero(family)), RELATIVES)
        chosen = np.append(relatives, pool[np.argsort(-hardness)[:STRANGERS]])
        return Pairing(Melodies(own), 0, Melodies(self.lines.of_songs(chosen)))

    def terms(self, questions: list[Pairing]) -> dict[str, np.ndarray]:
        return {name: term_of(questions, name, costs) for name, costs in self.costs.items()}

    def gradient(self, questions: list[Pairing]) -> np.ndarray:
        terms = self.terms(questions)
        _, slopes = loss_of(sum(self.mix[name] * scores for name, scores in terms.items()))
        gradient = []
        for alignment, costs in self.costs.items():
            for name, value in costs.items():
                nudge = 1 if value < 1.5 else self.rng.choice([-1, 1])
                moved = term_of(questions, alignment, costs | {name: value + nudge})
                gradient.append(self.mix[alignment] * (slopes * (moved - terms[alignment])).sum() / nudge)
        return np.array(gradient)

    def run(self, rounds: int, steps: int, batch: int) -> None:
        momentum = power = 0
        for step in range(rounds * steps):
            if step % steps == 0:
                questions = [self.question(query) for query in self.rng.choice(self.queries, steps * batch)]
                self.refit_mix(questions)
            gradient = self.gradient(questions[step % steps :: steps])
            momentum, power = 0.7 * momentum + 0.3 * gradient, 0.95 * power + 0.05 * gradient**2
            rate = 0.15 * (1 - step / (rounds * steps))
            moves = iter(rate * momentum / np.sqrt(power / (1 - 0.95 ** (step + 1)) + 1e-14))
            for costs in self.costs.values():
                for name, value in costs.items():
                    highest = 20 if name.startswith(("no_", "toward")) else 200 if name == "gap_open" else 55
                    costs[name] = float(np.clip(value - next(moves) * (value + 3), 0, highest))
        self.refit_mix([self.question(query) for query in self.queries])

    def refit_mix(self, questions: list[Pairing]) -> None:
        terms = self.terms(questions)
        self.mix = best_mix(terms)
        print(
            f"loss {loss_of(sum(self.mix[name] * scores for name, scores in terms.items()))[0]:.3f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    folder, families = unpacked("tuning")
    fitted_on = {name: family for name, family in families.items() if not is_held_out(family)}
    songs = [replace(song, voices=song.voices[:1]) for name in fitted_on for song in read(folder / name)]
    fitting = Fitting(songs, np.unique(list(fitted_on.values()), return_inverse=True)[1], options.seed)
    fitting.run(options.rounds, steps=15, batch=110)
    constants = {
        "costs": {
            name: {key: round(value) for key, value in costs.items()} for name, costs in fitting.costs.items()
        },
        "mix": {name: round(weight / sum(fitting.mix.values()), 4) for name, weight in fitting.mix.items()},
        "centre": fitting.centre.round(3).tolist(),
        "projection": fitting.projection.round(3).tolist(),
    }
    Path(likeness.__file__).with_suffix(".json").write_text(
        json.dumps(constants, separators=(",", ":")) + "\n"
    )
    print(constants["costs"], constants["mix"])


if __name__ == "__main__":
    main()
