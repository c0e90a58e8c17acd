"""The checked query tree, which SQL and the search box share.

A condition is true, false or unknown, as in SQL. A test of a field is unknown where the song has no
value, and true where any of its values passes. Spans play no part in equality.
"""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from modulo7.music.key import Key
from modulo7.schema import Field

Span = tuple[int, int]
Value = float | int | bool | str | Key
NOWHERE: Span = (0, 0)


@dataclass(frozen=True)
class OneOf:
    """`=` and `in`. Strings ignore case and accents, and a key stands for all its spellings."""

    field: Field
    values: tuple[Value, ...]
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class Range:
    """`<`, `<=`, `>`, `>=` and `between`. An end that is None is open."""

    field: Field
    low: Value | None
    high: Value | None
    inclusive: bool
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class Like:
    """The whole string fits a pattern of `%` and `_`, in which a backslash makes them text."""

    field: Field
    pattern: str
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class Contains:
    """A `text` field has these words in a row, or a keyword has this substring."""

    field: Field
    text: str
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class IsNull:
    """The song has no value for the field. Never unknown."""

    field: Field
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class Words:
    """One of the fields has the text's words in a row. Scored, and never unknown.

    If `forgiving`, the text is one word, which also matches as a prefix or with a typo.
    If `stemmed`, it also matches its other forms in the lyrics.
    """

    fields: tuple[Field, ...]
    text: str
    forgiving: bool
    span: Span = dataclasses.field(default=NOWHERE, compare=False)
    stemmed: bool = False


@dataclass(frozen=True)
class Prefer:
    """Always true. Songs that have the text's words in a row in one of the fields score a little more."""

    fields: tuple[Field, ...]
    text: str
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class MelodyContains:
    """A voice has these typed notes. Never unknown. The span is that of the notes."""

    text: str
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class SimilarTo:
    """The song resembles another. Scored, and never unknown. The span runs from target to measure."""

    target: str
    measure: str | None
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class And:
    """Every part is true. With no parts, every song matches."""

    parts: tuple["Condition", ...]
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class Or:
    """Some part is true."""

    parts: tuple["Condition", ...]
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class Not:
    """The part is false. Unknown where the part is unknown."""

    part: "Condition"
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class IsTrue:
    """The part is true. False where the part is unknown."""

    part: "Condition"
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


FieldTest = OneOf | Range | Like | Contains
Condition = FieldTest | IsNull | Words | Prefer | MelodyContains | SimilarTo | And | Or | Not | IsTrue


@dataclass(frozen=True)
class Order:
    """One key of `order by`. No field means `count(*)`."""

    field: Field | None
    descending: bool = False


@dataclass(frozen=True)
class Select:
    """A whole statement. No sources means every song, or with `ragas` every raga."""

    sources: tuple[str, ...] = ()
    count: bool = False
    database: str | None = None
    database_span: Span | None = dataclasses.field(default=None, compare=False)
    where: Condition | None = None
    group_by: Field | None = None
    order_by: tuple[Order, ...] = ()
    limit: int | None = None
    offset: int = 0
    ragas: bool = False


def walk(condition: Condition | None) -> Iterator[Condition]:
    """Yield every node, each before its parts."""
    if condition is None:
        return
    yield condition
    if isinstance(condition, And | Or):
        for part in condition.parts:
            yield from walk(part)
    elif isinstance(condition, Not | IsTrue):
        yield from walk(condition.part)


def fields_used(query: Select | Condition | None) -> set[Field]:
    """Return the fields that a query tests, searches, groups or sorts by."""
    if isinstance(query, Select):
        named = (query.group_by, *(order.field for order in query.order_by))
        return fields_used(query.where) | {field for field in named if field}
    used: set[Field] = set()
    for node in walk(query):
        if isinstance(node, Words | Prefer):
            used.update(node.fields)
        elif isinstance(node, FieldTest | IsNull):
            used.add(node.field)
    return used
