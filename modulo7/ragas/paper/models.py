"""A database's trained networks: training what has changed, and using only what is up to date."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modulo7 import progress
from modulo7.cluster.ragas import digest
from modulo7.errors import UsageError
from modulo7.extras import require
from modulo7.music.raga_names import name_key
from modulo7.ragas.paper.embeddings import DIMENSIONS, NETWORKS, Learned, flattened
from modulo7.ragas.paper.sequences import NOTES
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.store import RagaStore

_SEEDS = range(2**32)
# Raise this when preprocessing or training changes, since old and new embeddings cannot be compared.
_VERSION = 1


@dataclass(frozen=True)
class Training:
    """One network's training.

    Attributes:
        network: "bilstm" or "lstm".
        ragas: How many now have embeddings.
        trained: How many of those were new or changed, and so were trained by this run.
        seed: The seed.
    """

    network: str
    ragas: int
    trained: int
    seed: int


def is_network(method: str) -> bool:
    """Tell whether a method is one that is trained."""
    return method.lower() in NETWORKS


def _fingerprint(repertoire: Repertoire) -> str:
    return digest([_VERSION, [piece.lines for piece in repertoire.compositions]])


def _notes_on(learned: Learned, repertoire: Repertoire, seed: int) -> dict[str, Any]:
    """What the unit vector leaves out. The lengths give the embeddings back, for heatmaps."""
    lengths = np.linalg.norm(learned.embeddings, axis=1).tolist()
    figures = [learned.epochs, learned.perplexity, learned.leaky_perplexity]
    return {"fingerprint": _fingerprint(repertoire), "seed": seed, "lengths": lengths, "figures": figures}


class Models:
    """One network's embeddings of the ragas that have compositions."""

    def __init__(self, store: RagaStore, network: str) -> None:
        if not is_network(network):
            raise UsageError(
                f"Only {' and '.join(NETWORKS)} are trained and have embeddings, not {network!r}."
            )
        self._store, self.network = store, network.lower()
        self._sung = [one for one in store.repertoires() if one.compositions]
        stored = {
            name_key(name): one for name, one in store.trained().items() if self.network in one.metadata
        }
        self._stored = len(stored)
        self._by_seed: dict[int, dict[str, Learned]] = {}
        for one in self._sung:
            found = stored.get(name_key(one.raga.name))
            if found and (notes := found.metadata[self.network])["fingerprint"] == _fingerprint(one):
                units = found.embeddings[self.network].reshape(NOTES, DIMENSIONS) * NOTES**0.5
                learned = Learned(units * np.array(notes["lengths"])[:, None], *notes["figures"])
                self._by_seed.setdefault(notes["seed"], {})[one.raga.name] = learned

    def train(self, seed: int) -> Training:
        """Train each raga that is new or changed, or was trained with another seed."""
        if seed not in _SEEDS:
            raise UsageError(f"The seed must be from 0 to {_SEEDS[-1]:,}, not {seed}.")
        require("ragas", "Training", "torch")
        if not self._sung:
            raise UsageError("No song has a raga, so there is nothing to train on. Index compositions first.")
        from modulo7.ragas.paper.training import learn

        done = self._by_seed.get(seed, {})
        due = [one for one in self._sung if one.raga.name not in done]
        vectors, notes = {}, {}
        with progress.bar(f"Training {self.network}", len(due), "raga") as bar:
            for one in due:
                learned = learn(one.compositions, bidirectional=self.network == "bilstm", seed=seed)
                vectors[one.raga.name] = {self.network: flattened(learned.embeddings)}
                notes[one.raga.name] = {self.network: _notes_on(learned, one, seed)}
                bar.update()
        self._store.put_trained(vectors, notes)
        return Training(self.network, len(self._sung), len(due), seed)

    def current(self) -> Mapping[str, Learned]:
        """Return every raga's embeddings, or none unless all are up to date and share a seed."""
        return next((found for found in self._by_seed.values() if len(found) == len(self._sung)), {})

    def required(self, *names: str) -> Mapping[str, Learned]:
        """Return these ragas' embeddings, or every raga's, or else say what to do."""
        sung = [one.raga.name for one in self._sung]
        if lacking := [name for name in names if name not in sung]:
            advice = "Index some and run `modulo7 raga train`, or leave out --by."
            raise UsageError(f"{self.network} needs compositions, and {lacking[0]} has none. {advice}")
        if not (learned := self.current()):
            state = "was trained on other compositions than these" if self._stored else "is not trained"
            raise UsageError(f"{self.network} {state}. Run `modulo7 raga train`.")
        return {name: learned[name] for name in names or sung}

    def nearest(self, name: str) -> tuple[list[Repertoire], NDArray[np.float64]]:
        """Ask OpenSearch for the ragas nearest to one, itself included, with their mean cosines."""
        vector = flattened(self.required(name)[name].embeddings)
        sung = {name_key(one.raga.name): one for one in self._sung}
        found = self._store.nearest(self.network, vector, self._stored)
        # A raga's vector outlives its last composition.
        cosines = {name_key(other): cosine for other, cosine in found if name_key(other) in sung}
        return [sung[key] for key in cosines], np.array(list(cosines.values()))
