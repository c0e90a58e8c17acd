"""Modulo7 SQL: text to checked tree."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from modulo7.errors import QueryError
from modulo7.limits import MAX_QUERY_NESTING
from modulo7.query_translator.lexemes import OPENING_QUOTES, QUOTED
from modulo7.query_translator.size import MAX_TESTS, check_clauses, check_length
from modulo7.query_translator.tree import Condition, Select
from modulo7.query_translator.values import SURROGATE
from modulo7.schema import Schema

if TYPE_CHECKING:
    from modulo7.query_translator.grammar import Grammar

_TOO_MANY = f"The limit is {MAX_TESTS}; a list after 'in' counts as one."
_STRING_OR_BRACKET = rf"{QUOTED}|[{OPENING_QUOTES}](?s:.*)|[()]"


@lru_cache(maxsize=256)
def parse_sql(text: str, schema: Schema) -> Select:
    """Read and check a statement, such as "select midi where scale = minor limit 5"."""
    select: Select = _grammar(schema).statement.parse_string(_screened(text))[0]
    check_clauses(select.where, text, _TOO_MANY)
    return select


@lru_cache(maxsize=256)
def parse_condition(text: str, schema: Schema) -> Condition:
    """Read and check a condition alone, with or without its `where`."""
    condition: Condition = _grammar(schema).condition.parse_string(_screened(text))[0]
    check_clauses(condition, text, _TOO_MANY)
    return condition


def _grammar(schema: Schema) -> "Grammar":
    # Only commands that parse SQL pay for importing pyparsing.
    from modulo7.query_translator.grammar import grammar

    return grammar(schema)


def _screened(text: str) -> str:
    """Refuse what is too large to parse or cannot be sent, and blank a file's byte order mark."""
    check_length(text)
    if broken := SURROGATE.search(text):
        raise QueryError("Expected UTF-8 text, but this character is not.", text, broken.span())
    if text.count("(") > MAX_QUERY_NESTING:
        depth = 0
        for piece in re.finditer(_STRING_OR_BRACKET, text):
            depth += (piece[0] == "(") - (piece[0] == ")")
            if depth > MAX_QUERY_NESTING:
                raise QueryError(
                    f"Parentheses may nest at most {MAX_QUERY_NESTING} deep.", text, piece.span()
                )
    return f" {text[1:]}" if text.startswith("\ufeff") else text
