"""Parsing a query that may name a catalogue's columns. Other queries need no server for it."""

import re
from collections.abc import Callable
from typing import TypeVar

from modulo7.cluster.database import Database
from modulo7.errors import QueryError, UsageError
from modulo7.query_translator.lexemes import BARE_CHARACTER, QUOTED, Lexeme
from modulo7.schema import Schema, installed_schema

Tree = TypeVar("Tree")

_UP_TO_DATABASE = re.compile(rf"{QUOTED}|\bwhere\b.*|\bfrom\s+({QUOTED}|{BARE_CHARACTER}+)", re.I | re.S)


def _named_database(query: str, default: Database) -> Database:
    """Return the database after a statement's `from`, which decides what fields the rest may name."""
    if not re.match(r"\W*select\b", query, re.I):
        return default
    for piece in _UP_TO_DATABASE.finditer(query):
        if piece[1] and (name := Lexeme(piece[1], piece.span(1)).text).lower() != default.name:
            return Database(default.connection, name)
    return default


def with_columns(
    parse: Callable[[str, Schema], Tree], text: str, database: Database, *, start_node: bool = True
) -> Tree:
    """Parse with the installed fields or, failing that, with the database's columns too."""
    try:
        return parse(text, installed_schema())
    except QueryError as error:
        if error.span is None:
            raise
        try:
            database = _named_database(text, database)
        except UsageError:
            raise error from None
    return parse(text, database.schema(start_node=start_node))
