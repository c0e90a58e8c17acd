"""Queries about ragas: the usual grammar, with names in any spelling and swaras that keep their case."""

import re
from dataclasses import replace

from modulo7.errors import QueryError, did_you_mean
from modulo7.music.raga import Phrase
from modulo7.music.raga_catalogue import THAATS
from modulo7.music.raga_names import name_key
from modulo7.query_translator.search_box import parse_search
from modulo7.query_translator.size import check_clauses
from modulo7.query_translator.sql import parse_condition, parse_sql
from modulo7.query_translator.tree import (
    And,
    Condition,
    Contains,
    FieldTest,
    IsNull,
    IsTrue,
    MelodyContains,
    Not,
    OneOf,
    Or,
    Select,
    SimilarTo,
)
from modulo7.query_translator.values import shown
from modulo7.raga_schema import DEGREES, MOVEMENTS, NAME_KEYS, NOTE_MASK, RAGA_SCHEMA, note_mask, phrase_words

_SELECTS_RAGAS = re.compile(r"\W*select\s(?:[^,'\"=]{0,100},){0,10}\s*ragas\b", re.IGNORECASE)
_MOST_SWARAS = 100


def selects_ragas(query: str) -> bool:
    """Tell whether a statement is about ragas, which decides what fields it may name."""
    return bool(_SELECTS_RAGAS.match(query))


def parse_raga_sql(query: str) -> Select:
    """Read and check a statement such as "select ragas where thaat = kafi"."""
    select = parse_sql(query, RAGA_SCHEMA)
    return replace(select, sources=(), ragas=True, where=select.where and _checked(select.where, query))


def parse_raga_condition(text: str) -> Condition:
    """Read and check a condition on ragas."""
    return _checked(parse_condition(text, RAGA_SCHEMA), text)


def parse_raga_search(text: str) -> Condition:
    """Read the search box as a question about ragas."""
    return _checked(parse_search(text, RAGA_SCHEMA), text)


def _checked(condition: Condition, query: str) -> Condition:
    rewritten = _rewritten(condition, query)
    check_clauses(rewritten, query, "Ask for fewer swaras.")
    return rewritten


def _rewritten(node: Condition, query: str) -> Condition:
    if isinstance(node, And | Or):
        return replace(node, parts=tuple(_rewritten(part, query) for part in node.parts))
    if isinstance(node, Not | IsTrue):
        return replace(node, part=_rewritten(node.part, query))
    if isinstance(node, MelodyContains):
        raise QueryError(
            "Ragas have phrases, not a melody. Write phrase contains 'm D n S'.", query, node.span
        )
    if isinstance(node, SimilarTo):
        raise QueryError("To compare ragas, use `modulo7 raga similar NAME`.", query, node.span)
    if isinstance(node, IsNull):
        return replace(node, field=MOVEMENTS.get(node.field.name, node.field))
    try:
        return _test(node) if isinstance(node, FieldTest) else node
    except QueryError as error:
        raise QueryError(error.reason, query, node.span) from None


def _test(node: FieldTest) -> Condition:
    name = node.field.name
    if name in DEGREES:
        return _of_swaras(node)
    if isinstance(node, Contains) and name in MOVEMENTS:
        swaras = _swaras(node.text)
        marked = any(not 0 <= swara < 12 for swara in swaras)
        return Contains(MOVEMENTS[name], phrase_words(swaras, octaves=marked), node.span)
    if isinstance(node, OneOf) and name == "title":
        return OneOf(NAME_KEYS, tuple(name_key(str(value)) for value in node.values), node.span)
    if isinstance(node, OneOf) and name == "thaat":
        return replace(node, values=tuple(_thaat(str(value)) for value in node.values))
    return node


def _of_swaras(node: FieldTest) -> Condition:
    name = node.field.name
    if isinstance(node, Contains):
        degrees = sorted({swara % 12 for swara in _swaras(node.text)})
        return And(tuple(OneOf(DEGREES[name], (degree,), node.span) for degree in degrees), node.span)
    if not isinstance(node, OneOf):
        raise QueryError(f"{name} holds swaras. Expected =, !=, in, contains or is.")
    phrases = [_swaras(str(value)) for value in node.values]
    if name == "notes":
        return OneOf(NOTE_MASK, tuple(map(note_mask, phrases)), node.span)
    if any(len(phrase) > 1 for phrase in phrases):
        raise QueryError(f"Expected one swara for {name}, such as G or g.")
    return OneOf(DEGREES[name], tuple(phrase[0] % 12 for phrase in phrases), node.span)


def _swaras(text: str) -> Phrase:
    from modulo7.plugins.notations.sargam import read_sargam

    if len(swaras := read_sargam(text).swaras) > _MOST_SWARAS:
        raise QueryError(f"A phrase may have at most {_MOST_SWARAS} swaras.")
    return swaras


def _thaat(text: str) -> str:
    if found := next((thaat for thaat in THAATS if name_key(thaat) == name_key(text)), None):
        return found
    raise QueryError(
        f"Expected one of {', '.join(THAATS)} for thaat, but found {shown(text)}.{did_you_mean(text, THAATS)}"
    )
