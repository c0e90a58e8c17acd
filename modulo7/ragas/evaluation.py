"""Every method's figures on a user's own compositions: the table of `raga evaluate`."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import PurePath
from statistics import fmean

from modulo7 import progress
from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.extras import require
from modulo7.music.raga_names import name_key
from modulo7.ragas.measuring import LEAST_COMPOSITIONS, measure_check, measure_identification
from modulo7.ragas.methods import METHODS, Method
from modulo7.ragas.paper import clusterings, sequences
from modulo7.ragas.paper.embeddings import NETWORKS, Floats, Learned, learned_similarities
from modulo7.ragas.paper.models import Models
from modulo7.ragas.repertoire import Composition, Repertoire
from modulo7.ragas.store import RagaStore

# A row of the table. A figure that a method does not have, or that cannot be measured, is None.
Row = dict[str, str | float | None]

# A raga's stock phrases teach it, but are no fair test of identifying a composition.
_PHRASES = "phrases.*"
_IDENTIFICATION = ("whole", "from_16", "all_whole", "all_from_16", "catalogue_whole", "catalogue_from_16")
_COLUMNS = ("homogeneity", "completeness", "v_measure", *_IDENTIFICATION, "perplexity", "leaky_perplexity")


@dataclass(frozen=True)
class Evaluation:
    """How well each method does.

    Attributes:
        methods: A row of figures for each.
        check: The rates of `check`.
        compositions: How many were left out in turn and identified.
        eligible_ragas: The ragas that those are in, each with three or more.
        known_ragas: The catalogue's ragas, and the compositions'.
        training_only: The songs that were always learned and never tested.
        notes: Why figures are missing.
    """

    methods: list[Row]
    check: dict[str, float | None]
    compositions: int
    eligible_ragas: int
    known_ragas: int
    training_only: int
    notes: list[str]


def _measured(figures: Iterable[tuple[str, float]]) -> dict[str, float | None]:
    return {name: None if math.isnan(figure) else figure for name, figure in figures}


def _mean(figures: Iterable[float | None]) -> float:
    return fmean([figure for figure in figures if figure is not None] or [math.nan])


class _Bench:
    """The ragas and compositions on which every method is tried."""

    def __init__(self, repertoires: Sequence[Repertoire], tested: Collection[Composition]) -> None:
        self.repertoires, self.tested = repertoires, tested
        counts = {one: sum(piece in tested for piece in one.compositions) for one in repertoires}
        self.eligible = {one: count for one, count in counts.items() if count >= LEAST_COMPOSITIONS}

    def _clustering(self, names: Sequence[str], similarities: Callable[[], Floats]) -> dict[str, float]:
        places = {name_key(name): place for place, name in enumerate(names)}
        wanted = [places[key] for key in map(name_key, clusterings.RAGAS) if key in places]
        if len(wanted) < len(clusterings.RAGAS):
            return {}
        return clusterings.agreement(similarities()[wanted][:, wanted])._asdict()

    def of_method(self, method: Method) -> dict[str, float]:
        names = [one.raga.name for one in self.repertoires]
        figures = self._clustering(names, lambda: method.similarities(self.repertoires))
        if method.identifier:
            found = measure_identification(method.identifier, self.repertoires, self.tested)
            shares = (share for accuracy in found for share in (accuracy.whole, accuracy.excerpt))
            figures.update(zip(_IDENTIFICATION, shares, strict=True))
        if perplexity := method.perplexity:
            splits = (sequences.split(sequences.rows(one.compositions)) for one in self.eligible)
            figures["perplexity"] = _mean(
                perplexity(sequences.phrases(training), sequences.phrases(validation))
                for training, validation in splits
                if len(validation)
            )
        return figures

    def of_network(self, learned: Mapping[str, Learned], *, leaky: bool) -> dict[str, float]:
        figures = self._clustering(list(learned), lambda: learned_similarities(learned))
        eligible = [learned[one.raga.name] for one in self.eligible if one.raga.name in learned]
        figures["perplexity"] = _mean(one.perplexity for one in eligible)
        if leaky:
            figures["leaky_perplexity"] = _mean(one.leaky_perplexity for one in eligible)
        return figures


def _notes(bench: _Bench, networks: Mapping[str, Mapping[str, Learned]]) -> list[str]:
    notes = []
    if not bench.eligible:
        notes.append(f"Identification and perplexity need a raga with {LEAST_COMPOSITIONS} compositions.")
    if untrained := [name for name, learned in networks.items() if not learned]:
        notes.append(f"Not trained on these compositions: {', '.join(untrained)}. Run `modulo7 raga train`.")
    sung = {name_key(one.raga.name) for one in bench.repertoires if one.compositions}
    if lacking := [name for name in clusterings.RAGAS if name_key(name) not in sung]:
        notes.append(
            f"The paper's clusterings have no compositions in {', '.join(lacking)}. "
            "The catalogue stands in, except for the networks, which get no V-measure."
        )
    return notes


def _from_files(database: Database, pattern: str) -> set[str]:
    body = {"query": {"exists": {"field": "raga"}}, "_source": ["id", "path"]}
    songs = (hit["_source"] for hit in database.songs.scan(body))
    return {song["id"] for song in songs if fnmatch(PurePath(song["path"]).name.lower(), pattern.lower())}


def evaluate(database: Database, store: RagaStore, train_only: str | None, *, leaky: bool) -> Evaluation:
    """Measure every method. Songs from files that match `train_only` are learned and never tested."""
    require("ragas", "Evaluating", "sklearn")
    repertoires = store.repertoires()
    pieces = [piece for one in repertoires for piece in one.compositions]
    if not pieces:
        raise UsageError("No song has a raga, so there is nothing to measure. Index compositions first.")
    training_only = _from_files(database, train_only or _PHRASES)
    if train_only and not training_only:
        raise UsageError(f"No composition is from a file named {train_only!r}.")
    networks = {name: Models(store, name).current() for name in NETWORKS}
    bench = _Bench(repertoires, {piece for piece in pieces if piece.id not in training_only})
    figures = {}
    with progress.bar("Evaluating", len(METHODS), "method") as bar:
        for name, method in METHODS.items():
            figures[name] = bench.of_method(method)
            bar.update()
    figures |= {name: bench.of_network(learned, leaky=leaky) for name, learned in networks.items()}
    columns = _COLUMNS if leaky else _COLUMNS[:-1]
    return Evaluation(
        methods=[
            {"method": name, **_measured((column, found.get(column, math.nan)) for column in columns)}
            for name, found in figures.items()
        ],
        check=_measured(measure_check(repertoires, bench.tested)._asdict().items()),
        compositions=sum(bench.eligible.values()),
        eligible_ragas=len(bench.eligible),
        known_ragas=len(repertoires),
        training_only=len(pieces) - len(bench.tested),
        notes=_notes(bench, networks),
    )
