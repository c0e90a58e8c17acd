"""The smallest pieces of SQL text, and the error for a piece that does not belong."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from modulo7.errors import QueryError, did_you_mean
from modulo7.query_translator.tree import Span
from modulo7.query_translator.values import shown

OPENING_QUOTES = "'\"‘’‚“”„"
# Between curly single quotes, one that a letter follows is an apostrophe: ‘O’Neill’.
QUOTED = (
    r"'(?:[^']|'')*'(?!')"
    r'|"(?:[^"]|"")*"(?!")'
    r"|[‘’‚](?:[^‘’']|[‘’']{2}|(?<=\w)[’'](?=\w))*[‘’'](?![\w‘’'])"
    r'|[“”„](?:[^“”"]|[“”"]{2})*[“”"](?![“”"])'
)
BARE_CHARACTER = rf"[^\s{OPENING_QUOTES}(),;=<>!&|≤≥≠]"
_DOUBLED = (
    {"'": "'(')", '"': '"(")'} | dict.fromkeys("‘’‚", "[‘’']([‘’'])") | dict.fromkeys("“”„", '[“”"]([“”"])')
)
_NEXT_PIECE = re.compile(rf"\s*({QUOTED}|{BARE_CHARACTER}+|\S)?")


@dataclass(frozen=True)
class Lexeme:
    """A piece of the query, as typed."""

    typed: str
    span: Span

    @property
    def quoted(self) -> bool:
        """Whether it is a string in quotes."""
        return self.typed[0] in OPENING_QUOTES

    @property
    def text(self) -> str:
        """What it says, without its quotes."""
        return re.sub(_DOUBLED[self.typed[0]], r"\1", self.typed[1:-1]) if self.quoted else self.typed

    @property
    def words(self) -> list[str]:
        """Its words in lower case, for keywords."""
        return self.typed.lower().split()


def keywords(pattern: str) -> str:
    """Make a regular expression of lower-case keywords ignore case, and the kind of space."""
    return re.sub("[a-z]+", r"(?ai:\g<0>)", pattern).replace(" ", r"\s+")


def unexpected(query: str, at: int, expected: str, near: Iterable[str] = (), advice: str = "") -> QueryError:
    """Say what was expected instead of the next piece, and which of the `near` words may be meant."""
    piece = _NEXT_PIECE.match(query, at)
    if not piece or not piece[1]:
        end = len(query.rstrip())
        return QueryError(f"Expected {expected}, but the query ends.", query, (end, end + 1))
    found = piece[1]
    if found in OPENING_QUOTES:
        reason = "This quote is never closed. To put a quote inside a string, double it: 'O''Neill'."
        return QueryError(reason, query, (piece.start(1), len(query)))
    hint = did_you_mean(found, near) or advice
    named = shown(found[1:-1] if found[0] in OPENING_QUOTES else found)
    return QueryError(f"Expected {expected}, but found {named}.{hint}", query, piece.span(1))
