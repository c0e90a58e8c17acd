"""From a condition to its query, with the melodic leaves that the translator leaves to us."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from modulo7.cluster.database import Database
from modulo7.cluster.songs import MAX_WINDOW
from modulo7.errors import QueryError, UsageError
from modulo7.matching.exact import ExactTune
from modulo7.matching.views import required_grams
from modulo7.plugins.registry import installed
from modulo7.plugins.tunes import read_tune
from modulo7.query_translator import fields_used, parse_condition, select_body, translate, walk
from modulo7.query_translator.exact import holding
from modulo7.query_translator.melodic import with_scores
from modulo7.query_translator.tree import And, Condition, MelodyContains, Select, SimilarTo
from modulo7.schema import installed_schema
from modulo7.search.columns import with_columns
from modulo7.search.documents import stored_song
from modulo7.search.readiness import require_filled
from modulo7.search.shortlist import without
from modulo7.search.similar import rank_similar

Json = dict[str, Any]

SIMILAR_SONGS = 100
MAX_SIMILAR_CLAUSES = 5


def _conjuncts(condition: Condition | None) -> Iterator[Condition]:
    if isinstance(condition, And):
        for part in condition.parts:
            yield from _conjuncts(part)
    elif condition:
        yield condition


def _similar_leaves(condition: Condition | None) -> list[SimilarTo]:
    return [node for node in walk(condition) if isinstance(node, SimilarTo)]


@dataclass
class Resolver:
    """Gives the clauses for the melodic leaves of one statement, and notes how it read them."""

    database: Database
    text: str
    select: Select
    readings: dict[str, None] = field(default_factory=dict)

    @property
    def reading(self) -> str | None:
        """How the leaves were understood."""
        return "; ".join(self.readings) or None

    def __call__(self, leaf: MelodyContains | SimilarTo) -> Json:
        """Return the clause for a leaf."""
        try:
            return self._holding(leaf) if isinstance(leaf, MelodyContains) else self._similar(leaf)
        except UsageError as error:
            reason = error.reason if isinstance(error, QueryError) else str(error)
            raise QueryError(reason, self.text, leaf.span) from None

    def _holding(self, leaf: MelodyContains) -> Json:
        notation, colon, notes = leaf.text.partition(":")
        named = colon and notation.strip().lower() in installed().notations
        reading = read_tune(notes, notation) if named else read_tune(leaf.text)
        self.readings[str(reading)] = None
        return holding(ExactTune.of(reading.pattern), required_grams(reading.pattern, at_start=False))

    def _similar(self, leaf: SimilarTo) -> Json:
        select = self.select
        if len(_similar_leaves(select.where)) > MAX_SIMILAR_CLAUSES:
            raise UsageError(f"A query may have at most {MAX_SIMILAR_CLAUSES} 'similar to' conditions.")
        measure, song = installed().measure(leaf.measure), stored_song(self.database, leaf.target)
        # The nearest songs are sought among those that the rest of the statement allows.
        others = tuple(part for part in _conjuncts(select.where) if not _similar_leaves(part))
        allowed = select_body(Select(select.sources, where=And(others)), installed_schema(), self)["query"]
        count = min(max(SIMILAR_SONGS, select.offset + (select.limit or 0)), MAX_WINDOW)
        scores = rank_similar(
            self.database, song, measure, without([leaf.target], allowed), count, leaf.target
        )
        self.readings[f"the {count:,} songs most like “{song.title}” by {measure.name}"] = None
        return with_scores(dict(islice(scores.items(), count)))


def condition_of(database: Database, where: str | None, *others: Condition) -> Condition | None:
    """Parse a SQL condition, if there is one, and join it to any others."""
    condition = with_columns(parse_condition, where, database) if where and where.strip() else None
    return And((*others, *_conjuncts(condition))) if others else condition


def filter_of(database: Database, where: str | None, *others: Condition) -> Json:
    """Translate a SQL condition, if there is one, together with any others."""
    schema, condition = installed_schema(), condition_of(database, where, *others)
    require_filled(database, fields_used(condition))
    return translate(condition, schema, Resolver(database, where or "", Select(where=condition)))
