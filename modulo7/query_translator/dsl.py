"""Checked trees to OpenSearch's query DSL."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, assert_never

from modulo7.music.key import Key
from modulo7.query_translator.tree import (
    And,
    Condition,
    Contains,
    FieldTest,
    IsNull,
    IsTrue,
    Like,
    MelodyContains,
    Not,
    OneOf,
    Or,
    Order,
    Prefer,
    Range,
    Select,
    SimilarTo,
    Value,
    Words,
)
from modulo7.query_translator.words import Clause, preference_clause, words_clause
from modulo7.schema import Field, Schema

Resolve = Callable[[MelodyContains | SimilarTo], dict[str, Any]]

GROUPS_PER_PAGE = 1_000
LIKE_PIECE = re.compile(r"\\[%_\\]|.", re.DOTALL)
# OpenSearch folds a pattern before it reads it, and would make wildcards of these.
_LOOKALIKES = str.maketrans({"＊": "*", "⁎": "*", "？": "?", "⁇": "??", "⁈": "?!", "⁉": "!?", "＼": "\\"})
_WILDCARD_SYNTAX = str.maketrans({character: f"\\{character}" for character in "*?\\"})


class _Part(NamedTuple):
    clause: Clause
    scored: bool = False


def translate(condition: Condition | None, schema: Schema, resolve: Resolve) -> dict[str, Any]:
    """Return the query that matches the songs for which the condition is true.

    `resolve` gives the clause for a melody or a similar song. Text is scored unless a similar song
    is asked for: then the score is the similarity alone.
    """
    return _scoring(_translate(condition, resolve))


def select_body(select: Select, schema: Schema, resolve: Resolve) -> dict[str, Any]:
    """Return the body of the search request. A statement's groups come unsorted, a page at a time."""
    part = _translate(select.where, resolve, scores_text=not select.ragas)
    if select.sources:
        sources = _Part({"terms": {"source": list(select.sources)}})
        part = _all([sources, part]) if select.where else sources
    body: dict[str, Any] = {"query": _scoring(part), "track_total_hits": True}
    if field := select.group_by:
        source = {field.name: {"terms": {"field": field.path, "missing_bucket": True}}}
        return body | {
            "size": 0,
            "aggs": {"groups": {"composite": {"size": GROUPS_PER_PAGE, "sources": [source]}}},
        }
    if select.count:
        return body | {"size": 0}
    body["sort"] = [*_sort(select.order_by, part.scored, schema), {"id": {"order": "asc"}}]
    if part.scored and select.order_by:
        body["track_scores"] = True
    if select.limit is not None:
        body |= {"size": select.limit, "from": select.offset}
    return body


def _sort(orders: tuple[Order, ...], scored: bool, schema: Schema) -> list[Clause]:
    if scored and not orders:
        return [{"_score": {"order": "desc"}}]
    return [
        {_compared(order.field): {"order": "desc" if order.descending else "asc", "missing": "_last"}}
        for order in orders or (Order(schema.find("title")),)
        if order.field
    ]


def _translate(condition: Condition | None, resolve: Resolve, scores_text: bool = True) -> _Part:
    if condition is None:
        return _all([])
    return _Translator(resolve, scores_text and not _asks_for_similar(condition, True)).where(condition, True)


def _asks_for_similar(node: Condition, truth: bool) -> bool:
    if isinstance(node, And | Or):
        return any(_asks_for_similar(part, truth) for part in node.parts)
    if isinstance(node, Not):
        return _asks_for_similar(node.part, not truth)
    return truth and isinstance(node, SimilarTo)


@dataclass(frozen=True)
class _Translator:
    resolve: Resolve
    scores_text: bool

    def where(self, node: Condition, truth: bool) -> _Part:
        """Match the songs for which the node is true, or false. Where it is unknown, neither matches."""
        if isinstance(node, Not):
            return self.where(node.part, not truth)
        if isinstance(node, And | Or):
            parts = [self.where(part, truth) for part in node.parts]
            return _all(parts) if isinstance(node, And) == truth else _any(parts)
        if isinstance(node, IsNull):
            return _Part(_unless(_exists(node.field)) if truth else _exists(node.field))
        part = self._where_true(node)
        if truth:
            return part
        if isinstance(node, FieldTest):
            return _Part({"bool": {"filter": [_exists(node.field)], "must_not": [part.clause]}})
        return _Part(_unless(part.clause))

    def _where_true(self, node: FieldTest | IsTrue | Words | Prefer | MelodyContains | SimilarTo) -> _Part:
        match node:
            case OneOf():
                return _Part({"terms": {_compared(node.field): list(_terms(node))}})
            case Range():
                return _Part({"range": {_compared(node.field): _bounds(node)}})
            case Like():
                return _Part(
                    _wildcard(node.field, "".join(map(_like_piece, LIKE_PIECE.findall(node.pattern))))
                )
            case Contains() if node.field.type == "text":
                return _Part({"match_phrase": {node.field.words: node.text}}, self.scores_text)
            case Contains():
                return _Part(_wildcard(node.field, f"*{_literal(node.text)}*"))
            case Words():
                return _Part(words_clause(node), self.scores_text)
            case Prefer():
                return _Part(preference_clause(node), self.scores_text)
            case IsTrue():
                return self.where(node.part, True)
            case MelodyContains() | SimilarTo():
                return _Part(self.resolve(node), isinstance(node, SimilarTo))
        assert_never(node)


def _all(parts: list[_Part]) -> _Part:
    if not parts:
        return _Part({"match_all": {}})
    occurs: dict[str, list[Clause]] = {}
    for part in parts:
        occurs.setdefault("must" if part.scored else "filter", []).append(part.clause)
    return _Part({"bool": occurs}, "must" in occurs)


def _any(parts: list[_Part]) -> _Part:
    if not parts:
        return _Part({"match_none": {}})
    scored = any(part.scored for part in parts)
    options = [_scoring(part) if scored else part.clause for part in parts]
    return _Part({"bool": {"should": options, "minimum_should_match": 1}}, scored)


def _scoring(part: _Part) -> Clause:
    """Make a clause fit for a place where scores count: a filter must add nothing."""
    only_filters = part.clause.get("bool", {}).keys() == {"filter"}
    return part.clause if part.scored or only_filters else {"bool": {"filter": [part.clause]}}


def _unless(clause: Clause) -> Clause:
    return {"bool": {"must_not": [clause]}}


def _exists(field: Field) -> Clause:
    return {"exists": {"field": field.path}}


def _compared(field: Field) -> str:
    return field.folded if field.type in ("keyword", "key", "text") else field.path


def _terms(node: OneOf) -> Iterator[Value]:
    for value in node.values:
        if isinstance(value, Key):
            yield from map(str, value.enharmonics())
        elif not (node.field.type == "integer" and isinstance(value, float)):
            yield value


def _bounds(node: Range) -> dict[str, Value]:
    bounds: dict[str, Value] = {}
    for name, value, inwards in (("gt", node.low, math.ceil), ("lt", node.high, math.floor)):
        if node.field.type == "integer" and isinstance(value, float):
            bounds[f"{name}e"] = inwards(value)
        elif value is not None:
            bounds[f"{name}e" if node.inclusive else name] = value
    return bounds


def _wildcard(field: Field, pattern: str) -> Clause:
    return {"wildcard": {field.folded: {"value": pattern}}}


def _like_piece(piece: str) -> str:
    return {"%": "*", "_": "?"}.get(piece) or _literal(piece[-1])


def _literal(text: str) -> str:
    return text.translate(_LOOKALIKES).translate(_WILDCARD_SYNTAX)
