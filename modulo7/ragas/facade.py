"""`Library.ragas`. What a call does not need, it does not import."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.music.raga_names import nearest_name
from modulo7.query_translator.ragas import parse_raga_condition
from modulo7.query_translator.tree import Select
from modulo7.ragas.queries import select_ragas
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.store import RagaStore
from modulo7.search.documents import stored_song
from modulo7.search.results import Results
from modulo7.search.shortlist import checked_limit

if TYPE_CHECKING:
    from modulo7.ragas.answers import Music, Report
    from modulo7.ragas.evaluation import Evaluation
    from modulo7.ragas.paper.models import Training
    from modulo7.ragas.paper.scaling import Place


class Ragas:
    """The catalogue's ragas, and those of one database's compositions."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.store = RagaStore(database)

    def repertoires(self) -> list[Repertoire]:
        """Return every known raga with its compositions, in order of name. The database need not exist."""
        return self.store.repertoires()

    def where(self, condition: str | None = None, *, limit: int | None = None) -> Results:
        """Return the ragas that meet a SQL condition, such as "thaat = kafi", in order of name."""
        where = parse_raga_condition(condition) if condition and condition.strip() else None
        select = Select(ragas=True, where=where, limit=None if limit is None else checked_limit(limit))
        stream = select_ragas(self.store, select)
        return Results(list(stream.hits), stream.total, kind=stream.kind)

    def find(self, name: str) -> Repertoire:
        """Return a raga by any spelling of any of its names."""
        if found := self.store.named(name):
            return found
        nearest = nearest_name(name, (one.raga.name for one in self.repertoires()))
        advice = f"Did you mean '{nearest}'?" if nearest else "`modulo7 raga list` names them all."
        raise UsageError(f"There is no raga {name[:100]!r}. {advice}")

    def similar(self, name: str, by: str | None = None, *, limit: int = 10) -> Results:
        """Find the ragas most like one. Each hit's fields say what it `shares` and how it `differs`."""
        from modulo7.ragas import answers, methods
        from modulo7.ragas.paper.models import Models, is_network

        if by and is_network(by):
            models, wanted = Models(self.store, by), self.find(name)
            return answers.similar(wanted, *models.nearest(wanted.raga.name), models.network, limit)
        method, wanted, known = methods.method_named(by), self.find(name), self.repertoires()
        return answers.similar(
            wanted, known, method.similarities(known)[known.index(wanted)], method.name, limit
        )

    def identify(
        self, music: "Music", dialect: str | None = None, *, sa: str | int | None = None, limit: int = 10
    ) -> Results:
        """Rank the known ragas by the chance that some music is in each.

        Args:
            music: Sargam, a stored song's id, a `Song`, or the `Path` of a file, whose first song is taken.
            dialect: The sargam's dialect, where that is in doubt.
            sa: Sa in MIDI or staff notation, such as "D", "C#4" or 61. The default is to find it.
            limit: The most ragas to return.
        """
        from modulo7.ragas import answers

        given = answers.given(music, dialect, lambda song_id: stored_song(self._database, song_id))
        return answers.identify(given, self.repertoires(), sa, limit)

    def check(
        self,
        music: "Music",
        raga: str | None = None,
        *,
        dialect: str | None = None,
        sa: str | int | None = None,
    ) -> "Report":
        """Find what is foreign to a raga, by default the composition's own. The rest is as in `identify`."""
        from modulo7.ragas import answers

        given = answers.given(music, dialect, lambda song_id: stored_song(self._database, song_id))
        filed = (one.raga.name for one in self.repertoires() if any(c.id == music for c in one.compositions))
        if not (name := raga or next(filed, None) or (given.song and given.song.metadata.get("raga"))):
            raise UsageError("The music names no raga. Give one with --raga; `raga identify` suggests some.")
        return answers.check(given, self.find(name), sa)

    def train(self, by: str | None = None, *, seed: int = 0) -> "list[Training]":
        """Train "bilstm", "lstm" or, by default, both on each raga whose compositions have changed."""
        from modulo7.ragas.paper.embeddings import NETWORKS
        from modulo7.ragas.paper.models import Models

        return [Models(self.store, network).train(seed) for network in ([by] if by else NETWORKS)]

    def map(
        self,
        names: Sequence[str] = (),
        by: str | None = None,
        *,
        output: str | Path | None = None,
        force: bool = False,
    ) -> "list[Place]":
        """Place ragas, by default all, so that similar ones lie together. `output` is a PNG or SVG file."""
        from modulo7.ragas.maps import raga_map

        return raga_map(self.store, self._names(names), by, Path(output) if output else None, force=force)

    def heatmap(
        self, names: Sequence[str], output: str | Path, by: str | None = None, *, force: bool = False
    ) -> None:
        """Draw trained ragas' note embeddings in a PNG or SVG file."""
        from modulo7.ragas.maps import heatmap

        heatmap(self.store, self._names(names), by, Path(output), force=force)

    def _names(self, names: Sequence[str]) -> list[str]:
        return [self.find(name).raga.name for name in ([names] if isinstance(names, str) else names)]

    def evaluate(self, *, train_only: str | None = None, leaky: bool = False) -> "Evaluation":
        """Measure every method on this database's compositions.

        Args:
            train_only: Songs from files of this name, by default "phrases.*", are never tested.
            leaky: Whether to add the networks' perplexity as the paper measured it.
        """
        from modulo7.ragas.evaluation import evaluate

        return evaluate(self._database, self.store, train_only, leaky=leaky)
