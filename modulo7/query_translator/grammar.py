"""The grammar of Modulo7 SQL.

The first token of every choice decides it, and whatever must follow raises its own error. So nothing
is parsed twice, and a mistake is reported where it is. The actions keep no state, so threads can
share a grammar.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import pyparsing as pp

from modulo7.query_translator.conditions import ConditionChecker, Named, join, negate
from modulo7.query_translator.lexemes import BARE_CHARACTER, QUOTED, Lexeme, keywords, unexpected
from modulo7.query_translator.names import PLAIN_NAME, read_field
from modulo7.query_translator.statements import SortKey, StatementChecker
from modulo7.schema import Schema

_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_AFTER_A_VALUE = keywords("and|or|group by|order by|limit|offset")
_BARE = rf"(?!(?:{_AFTER_A_VALUE})(?!{BARE_CHARACTER})){BARE_CHARACTER}+"
_COUNT = keywords("count") + r"\s*\(\s*\*\s*\)"


class Grammar(NamedTuple):
    """The two ways in. Each parses a whole text to one checked tree, or raises a `QueryError`."""

    statement: pp.ParserElement
    condition: pp.ParserElement


class _FieldName(pp.Token):
    """A field of the schema. No pattern could tell where a name of several words ends."""

    def __init__(self, schema: Schema) -> None:
        super().__init__()
        self.schema = schema
        self.set_whitespace_chars(_SPACES)

    def parseImpl(self, instring: str, loc: int, do_actions: bool = True) -> tuple[int, Named]:  # noqa: N802
        field, span = read_field(instring, loc, self.schema)
        return span[1], Named(field, span)


@lru_cache(maxsize=8)
def grammar(schema: Schema) -> Grammar:
    """Build the grammar for a schema."""
    field = _FieldName(schema)
    condition = _condition(field, schema)
    end = _skipped(r"[;\s]*\Z") | _expected("'and', 'or' or the end of the condition", "and", "or")
    alone = pp.Opt(_keyword("where", keep=False)) + condition + end
    return Grammar(
        *(way.parse_with_tabs().streamline() for way in (_statement(field, condition, schema), alone))
    )


def _statement(field: _FieldName, condition: pp.ParserElement, schema: Schema) -> pp.ParserElement:
    item = _lexeme(rf"\*|{_COUNT}|{QUOTED}|{PLAIN_NAME}") | _expected("*, count(*) or a source")
    database = _lexeme(rf"{QUOTED}|(?!{keywords('where')}\s){_BARE}") | _expected("a database's name")
    by = _keyword("by", keep=False) | _expected("'by'")
    sort_key = (_lexeme(_COUNT) | field) + pp.Opt(_keyword("asc|desc"))
    _on(sort_key, lambda query, found: SortKey(*found))
    rows = _lexeme(_BARE) | _expected("a whole number")
    select = _clause("select", _list_of(item)) | _expected("'select'", "select")
    optional = [
        _clause("from", database),
        _clause("where", condition),
        _clause("group by", by + field),
        _clause("order by", by + _list_of(sort_key)),
        _clause("limit", rows + pp.Opt(_keyword("offset", keep=False) + rows)),
    ]
    statement = pp.And([select, *map(pp.Opt, optional), _lexeme("(?s:.*)")])
    return _on(
        statement,
        lambda query, found: StatementChecker(query, schema).select(dict(found[:-1]), found[-1].span[0]),
    )


def _condition(field: _FieldName, schema: Schema) -> pp.ParserElement:
    condition = pp.Forward()
    closing = _skipped(r"\)") | _expected("'and', 'or' or ')'", "and", "or")
    positive = (_skipped(r"\(") + condition + closing) | _test(field, schema)
    negative = _on(_keyword("not(?: not)*") + positive, lambda query, found: negate(*found))
    factor = negative | positive
    chain = factor + pp.ZeroOrMore(_lexeme(rf"(?:{keywords('and|or')})\b|&&|\|\|") + factor)
    condition <<= _on(
        chain, lambda query, found: join(found[0], list(zip(found[1::2], found[2::2], strict=True)))
    )
    return condition


def _test(field: _FieldName, schema: Schema) -> pp.ParserElement:
    value = _lexeme(rf"{QUOTED}|{_BARE}(?:\s+{_BARE})*") | _expected("a value")
    word = _lexeme(f"{QUOTED}|{_BARE}")
    truth = _keyword("true|false|null") | _expected(
        "true, false or null", "true", "false", "null", advice=" To compare with a value, use = or !=."
    )
    values = (
        (_skipped(r"\(") | _expected("'('")) + _list_of(value) + (_skipped(r"\)") | _expected("',' or ')'"))
    )
    after_not = ("between", "in", "like", "contains")
    operation = pp.MatchFirst(
        [
            _lexeme(rf"[<>!=]=|<>|[=<>≤≥≠]|{keywords('(?:not )?(?:like|contains)')}\b") + value,
            _keyword("is(?: not)?") + truth,
            _keyword("(?:not )?between") + value + (_keyword("and", keep=False) | _expected("'and'")) + value,
            _keyword("(?:not )?in") + values,
            _keyword("not") + _expected("between, in, like or contains", *after_not),
        ]
    )
    melody = _keyword("melody(?: not)? contains") + value
    measure = _keyword("by", keep=False) + (word | _expected("a measure's name"))
    similar = _keyword("similar to", keep=False) + (word | _expected("a song's id")) + pp.Opt(measure)
    return (
        _on(melody, lambda query, found: ConditionChecker(query, schema).melody(*found))
        | _on(similar, lambda query, found: ConditionChecker(query, schema).similar(*found))
        | _on(field + pp.Opt(operation), lambda query, found: ConditionChecker(query, schema).test(*found))
    )


def _clause(name: str, body: pp.ParserElement) -> pp.ParserElement:
    return _on(_keyword(name.split()[0], keep=False) + body, lambda query, found: (name, found))


def _list_of(item: pp.ParserElement) -> pp.ParserElement:
    return item + pp.ZeroOrMore(_skipped(",") + item)


def _on(element: pp.ParserElement, build: Callable[[str, list[Any]], object]) -> pp.ParserElement:
    """Replace what the element finds by the one thing built from it."""
    return element.set_parse_action(lambda query, at, found: [build(query, list(found))])


def _regex(pattern: str) -> pp.ParserElement:
    return pp.Regex(pattern).set_whitespace_chars(_SPACES)


def _lexeme(pattern: str) -> pp.ParserElement:
    return _regex(pattern).set_parse_action(
        lambda query, at, found: Lexeme(found[0], (at, at + len(found[0])))
    )


def _skipped(pattern: str) -> pp.ParserElement:
    return _regex(pattern).suppress()


def _keyword(pattern: str, keep: bool = True) -> pp.ParserElement:
    return (_lexeme if keep else _skipped)(rf"(?:{keywords(pattern)})\b")


def _expected(what: str, *near: str, advice: str = "") -> pp.ParserElement:
    def fail(query: str, at: int, found: pp.ParseResults) -> None:
        raise unexpected(query, at, what, near, advice)

    return pp.Empty().set_parse_action(fail)
