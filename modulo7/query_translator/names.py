"""Finds the names of fields in SQL text, where they may be several words."""

import re
from difflib import get_close_matches

from modulo7.errors import QueryError, did_you_mean
from modulo7.query_translator.lexemes import QUOTED, Lexeme, keywords, unexpected
from modulo7.query_translator.tree import Span
from modulo7.query_translator.values import shown
from modulo7.schema import Field, Schema, squeeze

_RESERVED = keywords("and|or|not|is|in|like|contains|between|group|order|limit|offset|asc|desc|from|where")
PLAIN_NAME = rf"(?!(?:{_RESERVED})\b)\w+(?:\s+(?!(?:{_RESERVED})\b)[^\W\d]\w*){{0,11}}"
_PLAIN_NAME = re.compile(PLAIN_NAME)
_ANY_WORDS = re.compile(r"\w+(?:\s+\w+){0,11}")
_WORD = re.compile(r"\w+")
_QUOTED = re.compile(QUOTED)
_NOT_FIELDS = {"melody": " Write melody contains 'C D E'.", "similar": " Write similar to 'id'."}


def read_field(query: str, at: int, schema: Schema) -> tuple[Field, Span]:
    """Return the field named at this place, and where its name is."""
    if quoted := _QUOTED.match(query, at):
        name = Lexeme(quoted[0], quoted.span())
        if field := schema.find(name.text):
            return field, name.span
        raise _unknown_field(query, name, schema)
    known, plain = _longest_name(query, at, schema), _PLAIN_NAME.match(query, at)
    if known and not (plain and plain.end() > known[1][1] and _is_misspelled(plain[0], known[0], schema)):
        return known
    if plain:
        raise _unknown_field(query, Lexeme(plain[0], plain.span()), schema)
    raise unexpected(query, at, "a field")


def _unknown_field(query: str, name: Lexeme, schema: Schema) -> QueryError:
    """Return the error for a name that is no field's."""
    hint = _NOT_FIELDS.get(name.words[0]) or did_you_mean("_".join(name.text.split()), _spellings(schema))
    hint = hint or " 'modulo7 fields' lists them."
    return QueryError(f"Expected a field, but none is called {shown(name.text)}.{hint}", query, name.span)


def _longest_name(query: str, at: int, schema: Schema) -> tuple[Field, Span] | None:
    """Keywords count too, for the sake of names like "interval between strongest pitches"."""
    name, longest = "", None
    if words := _ANY_WORDS.match(query, at):
        for word in _WORD.finditer(query, at, words.end()):
            name += word[0]
            if field := schema.find(name):
                longest = field, (at, word.end())
    return longest


def _is_misspelled(name: str, prefix: Field, schema: Schema) -> bool:
    """Tell "average pitch duraton", a longer name, from "average pitch equals", a wrong operator."""
    near = get_close_matches(squeeze(name), map(squeeze, _spellings(schema)), n=1, cutoff=0.85)
    return bool(near) and schema.find(near[0]) != prefix


def _spellings(schema: Schema) -> list[str]:
    return [name for field in schema.fields for name in (field.name, *field.aliases)]
