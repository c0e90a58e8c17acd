"""Checks each test in a `where` against its field's type, and builds the tree."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from modulo7.errors import QueryError, did_you_mean
from modulo7.query_translator.dsl import LIKE_PIECE
from modulo7.query_translator.lexemes import Lexeme, unexpected
from modulo7.query_translator.tree import (
    And,
    Condition,
    Contains,
    IsNull,
    IsTrue,
    Like,
    MelodyContains,
    Not,
    OneOf,
    Or,
    Range,
    SimilarTo,
    Span,
    Value,
)
from modulo7.query_translator.values import is_ordered, known_values, read_value, shown, why_not_a_value
from modulo7.query_translator.words import split_words
from modulo7.schema import Field, Schema

# OpenSearch compiles a pattern to an automaton, which doubles with each _ that follows % and a letter.
MAX_PATTERN_CHARACTERS = 200
MAX_PERCENT_SIGNS = 10
MAX_FLOATING_UNDERSCORES = 6

_SYMBOLS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_OPERATOR_WORDS = ("between", "in", "like", "contains", "is", "not")
_WORDS_AFTER_A_VALUE = ("and", "or", "group by", "order by", "limit")
_KINDS = {
    "number": "a number",
    "integer": "a number",
    "boolean": "true or false",
    "key": "a key",
    "keyword": "a keyword",
    "text": "text",
}


@dataclass(frozen=True)
class Named:
    """A field, and where the query names it."""

    field: Field
    span: Span


def negate(nots: Lexeme, condition: Condition) -> Condition:
    """Apply a run of `not`s."""
    return Not(condition, (nots.span[0], condition.span[1])) if len(nots.words) % 2 else condition


def join(first: Condition, rest: Sequence[tuple[Lexeme, Condition]]) -> Condition:
    """Join conditions by the words before them, `and` binding tighter than `or`."""
    runs = [[first]]
    for connective, condition in rest:
        if connective.words[0] in ("or", "||"):
            runs.append([])
        runs[-1].append(condition)
    return _junction(Or, [_junction(And, run) for run in runs])


def _junction(kind: type[And | Or], parts: list[Condition]) -> Condition:
    return kind(tuple(parts), (parts[0].span[0], parts[-1].span[1])) if len(parts) > 1 else parts[0]


@dataclass(frozen=True)
class ConditionChecker:
    """Turns the pieces of one test into a node, or into an error that points into `query`."""

    query: str
    schema: Schema

    def melody(self, operator: Lexeme, notes: Lexeme) -> Condition:
        """Check `melody [not] contains`."""
        if not notes.text.strip():
            raise self._error("Expected notes such as 'C D E', but the string is empty.", notes.span)
        node = MelodyContains(notes.text, notes.span)
        return Not(node, (operator.span[0], notes.span[1])) if "not" in operator.words else node

    def similar(self, target: Lexeme, measure: Lexeme | None = None) -> Condition:
        """Check `similar to`."""
        if not target.text.strip():
            raise self._error("Expected a song's id, but the string is empty.", target.span)
        span = (target.span[0], (measure or target).span[1])
        return SimilarTo(target.text, measure.text.lower() if measure else None, span)

    def test(self, name: Named, operator: Lexeme | None = None, *operands: Lexeme) -> Condition:
        """Check a test of a field."""
        field = name.field
        if field.type == "vector":
            raise self._error(f"{field.name} is a vector, which only 'similar to' can use.", name.span)
        if operator is None:
            if field.type != "boolean":
                expected = f"an operator such as =, >, between, in, like, contains or is after {field.name}"
                raise unexpected(self.query, name.span[1], expected, _OPERATOR_WORDS)
            return OneOf(field, (True,), name.span)
        verb = next(_SYMBOLS.get(word, word) for word in operator.words if word != "not")
        span = (name.span[0], operands[-1].span[1])
        self._check_operator(field, verb, operands[0], operator.span)
        node = self._positive(field, verb, operands, span)
        return Not(node, span) if verb == "!=" or "not" in operator.words else node

    def _check_operator(self, field: Field, verb: str, operand: Lexeme, span: Span) -> None:
        if verb == "is":
            if field.type != "boolean" and operand.words != ["null"]:
                kind = _KINDS[field.type]
                raise self._error(
                    f"{field.name} is {kind}, never true or false. Expected null.", operand.span
                )
            return
        if field.long:
            allowed = ["contains"]
        else:
            allowed = ["=", "!=", "in"]
            allowed += ["<", "<=", ">", ">=", "between"] if is_ordered(field, self.schema) else []
            allowed += ["like", "contains"] if field.type in ("keyword", "key", "text") else []
        if verb not in allowed:
            kind = "long text" if field.long else _KINDS[field.type]
            reason = (
                f"{field.name} is {kind}, so '{verb}' does not apply. Expected {', '.join(allowed)} or is."
            )
            raise self._error(reason, span)

    def _positive(self, field: Field, verb: str, operands: Sequence[Lexeme], span: Span) -> Condition:
        if verb == "is":
            if operands[0].words == ["null"]:
                return IsNull(field, span)
            return IsTrue(OneOf(field, (operands[0].words == ["true"],), span), span)
        if verb == "like":
            return Like(field, self._like_pattern(operands[0]), span)
        if verb == "contains":
            text = self._phrase(operands[0]) if field.type == "text" else self._pattern(operands[0])
            return Contains(field, text, span)
        values = tuple(self._value(field, operand) for operand in operands)
        if verb == "between":
            return Range(field, values[0], values[1], True, span)
        if verb in (">", ">="):
            return Range(field, values[0], None, verb == ">=", span)
        if verb in ("<", "<="):
            return Range(field, None, values[0], verb == "<=", span)
        return OneOf(field, values, span)

    def _value(self, field: Field, operand: Lexeme) -> Value:
        if operand.words == ["null"]:
            reason = (
                f"Nothing compares with null. Write '{field.name} is null' or '{field.name} is not null'."
            )
            raise self._error(reason, operand.span)
        value = read_value(operand.text, field, self.schema)
        # Only where all values are known can several bare words be told from a mistyped keyword.
        closed = field.type == "key" or bool(known_values(field, self.schema))
        if not closed or (value is None and did_you_mean("".join(operand.words[1:2]), _WORDS_AFTER_A_VALUE)):
            self._check_one_word(operand, is_string=field.type in ("keyword", "text"))
        if value is None:
            raise self._error(why_not_a_value(operand.text, field, self.schema), operand.span)
        return value

    def _check_one_word(self, operand: Lexeme, is_string: bool) -> None:
        if not operand.quoted and len(operand.words) > 1:
            first = operand.typed.split()[0]
            expected = f"'and', 'or' or the end of the condition after {shown(first)}"
            advice = " A value with spaces needs quotes." if is_string else ""
            raise unexpected(self.query, operand.span[0] + len(first), expected, _WORDS_AFTER_A_VALUE, advice)

    def _string(self, operand: Lexeme) -> str:
        self._check_one_word(operand, is_string=True)
        return unicodedata.normalize("NFC", operand.text)

    def _phrase(self, operand: Lexeme) -> str:
        text = self._string(operand)
        if not split_words(text):
            raise self._error(f"Expected a word to look for, but {shown(text)} has none.", operand.span)
        return text

    def _pattern(self, operand: Lexeme) -> str:
        text = self._string(operand)
        if len(text) > MAX_PATTERN_CHARACTERS:
            raise self._error(
                f"A pattern may have at most {MAX_PATTERN_CHARACTERS} characters.", operand.span
            )
        return text

    def _like_pattern(self, operand: Lexeme) -> str:
        pattern = self._pattern(operand)
        shape = "".join(piece if piece in ("%", "_") else "a" for piece in LIKE_PIECE.findall(pattern))
        if shape.count("%") > MAX_PERCENT_SIGNS:
            raise self._error(f"A pattern may have at most {MAX_PERCENT_SIGNS} % wildcards.", operand.span)
        floating = re.search("%_*a(.*)", shape)
        if floating and floating[1].count("_") > MAX_FLOATING_UNDERSCORES:
            reason = (
                f"A pattern may have at most {MAX_FLOATING_UNDERSCORES} _ wildcards after a % and a letter. "
                "Write \\_ for a plain underscore."
            )
            raise self._error(reason, operand.span)
        return pattern

    def _error(self, reason: str, span: Span) -> QueryError:
        return QueryError(reason, self.query, span)
