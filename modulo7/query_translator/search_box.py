"""The search box: words, "phrases", -exclusions and field:value filters. Nothing is a syntax error."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from modulo7.music.key import Key
from modulo7.query_translator.size import MAX_CLAUSES, check_clauses, check_length, count_clauses
from modulo7.query_translator.tree import (
    And,
    Condition,
    Contains,
    IsTrue,
    Not,
    OneOf,
    Prefer,
    Range,
    Span,
    Words,
)
from modulo7.query_translator.values import SURROGATE, read_value
from modulo7.query_translator.words import WEIGHTS, can_forgive, split_words
from modulo7.schema import Field, Schema

_QUOTES = '"“”„«»'
_TERM = re.compile(
    rf"(?P<minus>-)?(?:(?P<name>\w+):)?(?:[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]|(?P<bare>\S+))"
)
_REST_OF_KEY = re.compile(r"(?:\s+(?:flat|sharp)\b)?(?:\s+(?:major|minor|\w+ian)\b)?", re.IGNORECASE)
_COMPARISON = re.compile(r"([<>])(=?)(.+)")

_Word = tuple[str, Span]


def _text_fields(schema: Schema) -> tuple[Field, ...]:
    return tuple(field for name in WEIGHTS if (field := schema.find(name)) and field.type == "text")


def parse_subject(text: str, schema: Schema) -> tuple[str, Condition]:
    """Part a search by meaning into its subject and its conditions. A "phrase" belongs to both."""
    check_length(text)
    terms = list(_terms(SURROGATE.sub(" ", text), schema, _text_fields(schema)))
    words = (t[0] if isinstance(t, tuple) else t.text for t in terms if isinstance(t, tuple | Words))
    condition = And(tuple(term for term in terms if not isinstance(term, tuple)), (0, len(text)))
    check_clauses(condition, text, "Use fewer phrases, exclusions and filters.")
    return " ".join(words), condition


@lru_cache(maxsize=256)
def parse_search(text: str, schema: Schema) -> Condition:
    """Read what was typed in the search box. Only a query past the limits of size is refused."""
    check_length(text)
    fields = _text_fields(schema)
    conditions: list[Condition] = []
    words: list[_Word] = []
    for term in _terms(SURROGATE.sub(" ", text), schema, fields):
        if isinstance(term, tuple):
            words.append(term)
        else:
            conditions.append(term)
    whole = (0, len(text))
    if words:
        conditions.append(Prefer(fields, " ".join(word for word, _ in words), whole))
    room = MAX_CLAUSES - count_clauses(And(tuple(conditions)))
    condition = And((*conditions, *_fit(words, fields, room)), whole)
    check_clauses(condition, text, "Use fewer phrases, exclusions and filters.")
    return condition


def _terms(text: str, schema: Schema, fields: tuple[Field, ...]) -> Iterator[Condition | _Word]:
    """Yield each filter, phrase and exclusion as a condition, and each plain word as it is."""
    end = 0
    while term := _TERM.search(text, end):
        field = schema.find(term["name"] or "")
        value, end = term["bare"] or term["phrase"], term.end()
        if field and field.type == "key" and (rest := _REST_OF_KEY.match(text, end)):
            value, end = (value + rest[0], rest.end()) if Key.parse(value + rest[0]) else (value, end)
        span = (term.start(), end)
        if field and (test := _filter(field, value, schema, span)):
            yield Not(IsTrue(test, span), span) if term["minus"] else test
        elif term["bare"] and not term["minus"]:
            yield from ((word, span) for word in split_words(term[0]))
        else:
            if term["name"] and not term["minus"]:
                yield from ((word, span) for word in split_words(term["name"]))
            if words := split_words(term[0] if term["minus"] else value):
                phrase = Words(fields, " ".join(words), False, span)
                yield Not(phrase, span) if term["minus"] else phrase


def _filter(field: Field, text: str, schema: Schema, span: Span) -> Condition | None:
    """Return the test that `field:text` asks for, or None if the field can have no such value."""
    if field.type == "vector" or not text:
        return None
    if field.type == "text":
        return Contains(field, unicodedata.normalize("NFC", text), span) if split_words(text) else None
    if (value := read_value(text, field, schema)) is not None:
        return OneOf(field, (value,), span)
    return _range(field, text, schema, span) if field.type in ("number", "integer") else None


def _range(field: Field, text: str, schema: Schema, span: Span) -> Range | None:
    """Read ">3", "<=3", "90..120", "90.." or "..120"."""
    if comparison := _COMPARISON.fullmatch(text):
        sign, equal, bound = comparison.groups()
        ends, inclusive = [bound, ""] if sign == ">" else ["", bound], bool(equal)
    else:
        ends, inclusive = text.split(".."), True
    values = [read_value(end, field, schema) for end in ends]
    unreadable = any(end and value is None for end, value in zip(ends, values, strict=True))
    if len(ends) != 2 or not any(ends) or unreadable:
        return None
    return Range(field, values[0], values[1], inclusive, span)


def _fit(words: list[_Word], fields: tuple[Field, ...], room: int) -> tuple[Condition, ...]:
    """Require every word, as leniently as so many clauses allow: loosely, exactly, or in short phrases."""
    has_lyrics = any(field.name == "lyrics" for field in fields)
    for forgiving, stemmed in ((True, has_lyrics), (True, False), (False, False)):
        parts = tuple(
            Words(fields, word, forgiving and can_forgive(word), span, stemmed)
            for word, span in dict(words).items()
        )
        if count_clauses(And(parts)) <= room:
            return parts
    length = len(words) // max(1, room // len(fields)) + 1
    runs = [words[start : start + length] for start in range(0, len(words), length)]
    return tuple(
        Words(fields, " ".join(w for w, _ in run), False, (run[0][1][0], run[-1][1][1])) for run in runs
    )
