"""Splits a script, such as a .sql file, into its statements."""

import re
from collections.abc import Iterator

from modulo7.query_translator.lexemes import OPENING_QUOTES, QUOTED, keywords

_BEGINS = re.compile(rf"\s*(?:{keywords('select')}\b|(?:{keywords('exit|quit|help')})[\s;]*\Z)")
_CARRIES_ON = re.compile(rf"[\s(),&|]|(?:{keywords('from|where|and|or|group|order|limit|offset')})\b")
_UNFINISHED = re.compile(
    rf"(?:[(,=<>&|]|\b(?:{keywords('select|from|where|and|or|not|in|by|like|contains|between')}))\Z"
)
_NEXT_STATEMENT = re.compile(rf"\n\s*{keywords('select')}\b")
_PIECE = re.compile(
    rf"(?P<string>{QUOTED})|(?P<comment>(?<![^\s;)'\"])--.*|/\*(?s:.*?)(?:\*/|\Z))"
    rf"|[{OPENING_QUOTES}].*|\w+|(?s:.)"
)


def _pieces(script: str) -> Iterator[str]:
    """Yield strings whole, and a space for each comment."""
    at = 0
    while piece := _PIECE.match(script, at):
        text = piece[0]
        if piece["string"] and _NEXT_STATEMENT.search(text):
            # A quote that was never closed must not swallow the statements after it.
            text = text.partition("\n")[0]
        at += len(text)
        yield " " if piece["comment"] else text


def split_statements(script: str) -> list[str]:
    """Return the statements, without their comments.

    A statement ends at `;` or before a line that begins with `select`. A script without any `;`
    has one a line, except where a line plainly carries on the one before.
    """
    lines: list[list[str]] = [[]]
    for piece in _pieces(re.sub(r"\r\n?", "\n", script).replace("\ufeff", "")):
        if piece == "\n":
            lines.append([])
        elif piece == ";":
            lines += [[";"], []]
        else:
            lines[-1].append(piece)
    one_a_line = [";"] not in lines
    statements: list[list[str]] = [[]]
    for line in filter(str.strip, map("".join, lines)):
        last = statements[-1][-1][-20:] if statements[-1] else ""
        stands_alone = one_a_line and not (_CARRIES_ON.match(line) or _UNFINISHED.search(last))
        if line == ";" or stands_alone or _BEGINS.match(line):
            statements.append([])
        if line != ";":
            statements[-1].append(line.rstrip())
    return ["\n".join(statement).strip() for statement in statements if statement]
