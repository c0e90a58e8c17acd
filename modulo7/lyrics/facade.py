"""`Library.lyrics`. What a call does not need, it does not import."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.extras import require
from modulo7.lyrics.analysis import AnalysisReport, analyze
from modulo7.lyrics.labels import label_field
from modulo7.music import Song
from modulo7.plugins.contracts import Measure
from modulo7.plugins.registry import installed
from modulo7.search.conditions import filter_of
from modulo7.search.documents import stored_song

if TYPE_CHECKING:
    from modulo7.lyrics.genre import Estimate
    from modulo7.lyrics.genre_evaluation import GenreEvaluation
    from modulo7.lyrics.hit_rate import HitRate


class Lyrics:
    """The lyrics of one database's songs."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def analyze(self, model: str | None = None) -> AnalysisReport:
        """Give a vector and a sentiment to the lyrics that lack them. An interrupted run goes on next time.

        Args:
            model: A sentence-transformers model's name or folder. The default is the setting
                `lyrics_model`, or else the database's own model, or else a multilingual one.
        """
        return analyze(self._database, model or self._database.connection.settings.lyrics_model)

    def genre(
        self,
        song: str | os.PathLike[str] | Song | None = None,
        by: str | None = None,
        *,
        text: str | None = None,
        where: str | None = None,
        save: bool = False,
        field: str = "genres",
        top_genres: int = 50,
        epsilon: float = 0.2,
        k: int | None = None,
    ) -> "list[Estimate]":
        """Estimate the genres of a song or a text, or else of every untagged song, from the labelled ones.

        Args:
            song: A stored song's id, which is then not learned from; or a `Song`; or a file's `Path`.
            by: `default`, `naive`, `weighted` or `max-frequency`.
            text: Instead of a song, the lyrics themselves.
            where: A SQL condition that the untagged songs must meet.
            save: Store the estimates of stored songs in `estimated_genres`.
            field: The labels to learn: `genres` or `tags`.
            top_genres: How many of the commonest to learn.
            epsilon: The least cosine, for `naive` and `max-frequency`.
            k: The number of songs for `weighted` (10), or of tags for `max-frequency` (3).
        """
        require("genres", "Estimating genres", "sklearn", "Stemmer")
        from modulo7.lyrics import genre
        from modulo7.lyrics.genre_examples import stored_examples
        from modulo7.lyrics.genre_schemes import Parameters, scheme_named

        scheme, parameters, field = scheme_named(by), Parameters(epsilon, k), label_field(field)
        if sum(given is not None for given in (song, text, where)) > 1:
            raise UsageError("Give only one of a song, a text and a condition.")
        song_id = song if isinstance(song, str) else None
        lyrics = (
            stored_song(self._database, song) if isinstance(song, str) else text if song is None else song
        )
        if save and lyrics is not None and song_id is None:
            raise UsageError("Only a stored song's estimate can be saved. Index it, and give its id.")
        allowed = filter_of(self._database, where)
        subjects = (
            genre.untagged(self._database, field, allowed) if lyrics is None else genre.given(lyrics, song_id)
        )
        others = {"bool": {"must_not": [{"term": {"id": song_id}}] if song_id else []}}
        examples = stored_examples(self._database, field, top_genres, others)
        estimates = genre.estimate(examples, subjects, scheme, parameters)
        if save:
            genre.save(self._database, estimates)
        return estimates

    def evaluate(
        self,
        by: str | None = None,
        *,
        where: str | None = None,
        field: str = "genres",
        top_genres: int = 10,
        folds: int = 10,
        seed: int = 0,
        epsilon: float = 0.2,
        k: int | None = None,
        output: str | os.PathLike[str] | None = None,
        force: bool = False,
    ) -> "GenreEvaluation":
        """Cross-validate one scheme of `genre`, or all, on the labelled songs that meet a condition.

        The curves are drawn in `output`, a .png or .svg file, which only `force` replaces.
        """
        require("genres", "Evaluating genres", "sklearn", "Stemmer", "matplotlib")
        from modulo7.exporting.images import check_destination
        from modulo7.lyrics.genre_curves import draw_curves
        from modulo7.lyrics.genre_evaluation import cross_validate
        from modulo7.lyrics.genre_examples import stored_examples
        from modulo7.lyrics.genre_schemes import SCHEMES, Parameters, scheme_named

        schemes, parameters = [scheme_named(by)] if by else SCHEMES, Parameters(epsilon, k)
        if output is not None:
            check_destination(Path(output), force=force)
        examples = stored_examples(
            self._database, label_field(field), top_genres, filter_of(self._database, where)
        )
        found = cross_validate(examples, schemes, parameters, folds, seed)
        if output is not None:
            draw_curves(found, Path(output))
        return found

    def hit_rate(
        self,
        by: str | Measure | None = None,
        *,
        where: str | None = None,
        field: str = "tags",
        limit: int = 10,
        folds: int = 10,
        queries: int = 1_000,
        seed: int = 0,
    ) -> "HitRate":
        """Judge any measure by the `tags`, or `genres`, that its first `limit` hits share with the query.

        At most `queries` tagged songs are each sought among those of the other folds.
        """
        from modulo7.lyrics.hit_rate import hit_rate

        measure, allowed = installed().measure(by), filter_of(self._database, where)
        return hit_rate(self._database, measure, label_field(field), allowed, limit, folds, queries, seed)
