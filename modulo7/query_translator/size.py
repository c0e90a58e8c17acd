"""How large a query may be."""

from modulo7.errors import QueryError
from modulo7.limits import MAX_QUERY_CHARACTERS
from modulo7.query_translator.tree import And, Condition, IsTrue, Not, Or, Prefer, Words, walk
from modulo7.query_translator.words import count_word_clauses

MAX_TESTS = 200
# A range runs as up to three clauses (points, doc values, an approximation), and its negation adds
# a test for null. The rest of OpenSearch's 1,024 are left for sources, melodies and facets.
_CLAUSES_PER_TEST = 4
MAX_CLAUSES = MAX_TESTS * _CLAUSES_PER_TEST


def check_length(text: str) -> None:
    """Refuse a text that is too long to be a query."""
    if len(text) > MAX_QUERY_CHARACTERS:
        reason = f"The query has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}."
        raise QueryError(reason, text, (MAX_QUERY_CHARACTERS, len(text)))


def count_clauses(condition: Condition | None) -> int:
    """Return at most how many clauses OpenSearch makes of a condition."""
    return sum(map(_own_clauses, walk(condition)))


def check_clauses(condition: Condition | None, text: str, advice: str) -> None:
    """Refuse a condition that OpenSearch would, and point at the first part too many."""
    total = 0
    for node in walk(condition):
        total += _own_clauses(node)
        if total > MAX_CLAUSES:
            raise QueryError(f"The query has too many conditions. {advice}", text, node.span)


def _own_clauses(node: Condition) -> int:
    if isinstance(node, And | Or | Not | IsTrue):
        return 0
    if isinstance(node, Words):
        return count_word_clauses(node)
    return _CLAUSES_PER_TEST + (len(node.fields) if isinstance(node, Prefer) else 0)
