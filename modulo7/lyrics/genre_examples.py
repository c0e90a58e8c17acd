"""The labelled lyrics that genres are learned from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from modulo7.cluster.connection import Json
from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.indexer.attach import stored_songs
from modulo7.lyrics.bags import Bag, count_matrix, song_bag
from modulo7.lyrics.labels import having
from modulo7.progress import say
from modulo7.schema import UNORDERED

Floats = NDArray[np.floating]
Places = NDArray[np.intp]

MOST_GENRES = 200
MOST_WORDS = 50_000
# The parts of a document that `stored_bag` reads.
BAG_PARTS = ("lyrics", UNORDERED)


@dataclass(frozen=True)
class Examples:
    """Songs with lyrics and labels.

    Attributes:
        counts: Songs by words.
        columns: Each word's column.
        names: The labels, commonest first.
        weights: Songs by labels: 1 for a song's first label, 1/2 for its second, and so on.
        left_out: How many songs had a rarer first label.
    """

    counts: csr_matrix
    columns: dict[str, int]
    names: list[str]
    weights: Floats
    left_out: int

    @property
    def first(self) -> Places:
        """Each song's first label."""
        return np.asarray(self.weights.argmax(axis=1))

    def only(self, rows: Places | NDArray[np.bool_]) -> "Examples":
        """Return some of the songs."""
        return replace(self, counts=self.counts[rows], weights=self.weights[rows])


def stratified_folds(labels: Places, folds: int, seed: int) -> Places:
    """Give each song a fold, dealing out every label as evenly as can be."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    return np.argsort(order) % folds


def gather(songs: Iterable[tuple[str, Bag, Sequence[str]]], top: int) -> Examples:
    """Keep the songs, each an id, a bag and labels, whose first label is among the `top` commonest."""
    if not 2 <= top <= MOST_GENRES:
        raise UsageError(f"The number of top genres must be from 2 to {MOST_GENRES}, not {top}.")
    ids: list[str] = []
    labels: list[list[str]] = []
    spellings = Counter[str]()
    shared: dict[str, str] = {}

    def bags() -> Iterator[Bag]:
        for song_id, bag, names in songs:
            if bag:
                ids.append(song_id)
                labels.append([shared.setdefault(name, name.casefold()) for name in names])
                spellings[names[0]] += 1
                yield bag

    columns: dict[str, int] = {}
    counts = count_matrix(bags(), columns, grow=True)
    sizes = Counter(names[0] for names in labels)
    kept = {name: i for i, name in enumerate(sorted(sizes, key=lambda name: (-sizes[name], name))[:top])}
    # Songs and words are sorted, so that a seed's result does not depend on the order of indexing.
    rows = sorted((row for row, names in enumerate(labels) if names[0] in kept), key=ids.__getitem__)
    used = counts.getnnz(axis=0).tolist()
    words = sorted(columns, key=lambda word: (-used[columns[word]], word))[:MOST_WORDS]
    weights = np.zeros((len(rows), len(kept)), np.float32)
    for place, row in enumerate(rows):
        for rank, name in enumerate(dict.fromkeys(labels[row]), 1):
            if name in kept:
                weights[place, kept[name]] = 1 / rank
    usual = {name.casefold(): name for name in sorted(spellings, key=lambda name: (spellings[name], name))}
    return Examples(
        counts[rows][:, [columns[word] for word in words]].sorted_indices(),
        {word: column for column, word in enumerate(words)},
        [usual[name] for name in kept],
        weights,
        len(ids) - len(rows),
    )


def stored_bag(source: Json) -> Bag:
    """Return a stored song's bag."""
    return song_bag(source["lyrics"], stemmed=UNORDERED in source)


def stored_examples(database: Database, field: str, top: int, where: Json) -> Examples:
    """Read the songs that pass a filter and have lyrics and labels in a field."""
    sources = stored_songs(
        database, [*BAG_PARTS, field], {"bool": {"filter": [having("lyrics", field), where]}}
    )
    examples = gather(((source["id"], stored_bag(source), source[field]) for source in sources), top)
    if len(examples.names) < 2:
        found = f"only {examples.names[0]!r}" if examples.names else "none"
        raise UsageError(
            f"Learning needs songs with lyrics and at least two different {field}, and '{database.name}' has "
            f"{found}. Attach a catalogue with a '{field}' column: `modulo7 index --metadata FILE`."
        )
    if examples.left_out:
        say(f"Left out {examples.left_out:,} songs whose first label is not among the {top} commonest.")
    return examples
