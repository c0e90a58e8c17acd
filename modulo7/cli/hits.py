"""Printing the answer to a query."""

import sys
from collections.abc import Generator, Iterable, Iterator
from itertools import islice
from pathlib import PurePath
from typing import TYPE_CHECKING

from modulo7.cli.output import Row, as_json, complain, print_csv, print_table

if TYPE_CHECKING:
    from modulo7.search.results import Highlight, Hit, Match, Results, Stream

_TERMINAL_ROWS = 50
_LONGEST_TABLE = 2_000
_LINES_IN_TABLE, _CHARACTERS_AROUND = 2, 40
_RAGA_TABLE = ("title", "thaat", "notes", "vadi", "samvadi", "jati", "prahar", "compositions")


def _row(hit: "Hit") -> Row:
    own = {
        "id": hit.id,
        "title": hit.title,
        "path": hit.path,
        "score": hit.score,
        "match": "; ".join(map(str, hit.matches)) or (hit.match and str(hit.match)),
    }
    return own | {"file_name": PurePath(hit.path).name} | hit.fields


def _bracketed(line: "Highlight") -> str:
    """Put brackets around a line's matches, and cut a long line down to the first of them."""
    first, last = max(0, line.spans[0][0] - _CHARACTERS_AROUND), line.spans[0][1] + _CHARACTERS_AROUND
    shown, at = "…" if first else "", first
    for start, end in line.spans:
        if start < last:
            shown, at = f"{shown}{line.text[at:start]}[{line.text[start:end]}]", end
    return shown + line.text[at:last] + ("…" if max(at, last) < len(line.text) else "")


def _table_row(hit: "Hit") -> Row:
    """Add the lines of the lyrics in which most was matched."""
    fullest = sorted(hit.highlights, key=lambda line: -len({line.text[a:b].lower() for a, b in line.spans}))
    lines = list(map(_bracketed, fullest[:_LINES_IN_TABLE]))
    if more := len(fullest) - len(lines):
        lines.append(f"(and {more:,} more)")
    return {**_row(hit), "lyrics": "\n".join(lines) or None}


def _place(match: "Match") -> Row:
    return {"voice": match.voice, "bars": match.bars, "onsets": match.onsets}


def _tidy(hit: "Hit") -> Row:
    """Return a hit without its matched notes, and with `matches` and `highlights` only if it has any."""
    own = {name: value for name, value in vars(hit).items() if name != "matches" and value != ()}
    own["match"] = hit.match and _place(hit.match)
    return own | {"matches": list(map(_place, hit.matches))} if hit.matches else own


def _all_columns(stream: "Stream") -> list[str]:
    from modulo7.plugins.registry import installed
    from modulo7.schema import DERIVED

    if stream.kind == "ragas":
        return list(stream.columns or ("id", "title", *stream.catalogue_columns()))
    features = (feature.name for feature in installed().features.values() if feature.type != "vector")
    derived = (field.name for field, _, _ in DERIVED if field.type != "vector")
    names = ["id", "title", "path", "score", "match", *features, *derived, *stream.catalogue_columns()]
    return list(dict.fromkeys(names))


def _print_json(stream: "Stream", hits: Iterable["Hit"], exhaustive: bool) -> None:
    notes = ({"reading": stream.reading} if stream.reading else {}) | (
        {} if exhaustive else {"exhaustive": False}
    )
    print(as_json({"total": stream.total, **notes})[:-1], end=',"hits":[')
    for place, hit in enumerate(hits):
        print(",\n" if place else "\n", as_json(_tidy(hit)), sep="", end="")
    print("]}")


def print_stream(
    style: str, stream: "Stream", *, exhaustive: bool = True, most_rows: int | None = None
) -> None:
    """Print hits on standard output. How the query was read, and how many are shown, go to standard error."""
    try:
        _print_stream(style, stream, exhaustive, most_rows)
    finally:
        # Frees the cluster's snapshot now, even if the reader left early, and not at exit.
        if isinstance(stream.hits, Generator):
            stream.hits.close()


def _print_stream(style: str, stream: "Stream", exhaustive: bool, most_rows: int | None) -> None:
    shown = 0

    def counted() -> Iterator["Hit"]:
        nonlocal shown
        for hit in stream.hits:
            shown += 1
            yield hit

    if stream.reading:
        complain(f"Read as {stream.reading}")
    if style == "json":
        _print_json(stream, counted(), exhaustive)
    elif stream.kind == "count":
        (print_csv if style == "csv" else print_table)(["count"], [{"count": stream.total}])
    elif style == "csv":
        print_csv(stream.columns if stream.kind == "groups" else _all_columns(stream), map(_row, counted()))
    else:
        most_rows = most_rows or (_TERMINAL_ROWS if sys.stdout.isatty() else _LONGEST_TABLE)
        usual = dict.fromkeys(
            ["score", "title", "composer", *(stream.columns or ["key"]), "match", "lyrics", "file_name", "id"]
        )
        rows = [_table_row(hit) for hit in islice(counted(), most_rows)]
        print_table({"groups": stream.columns, "ragas": _RAGA_TABLE}.get(stream.kind, list(usual)), rows)
    sys.stdout.flush()
    if stream.kind != "count" and (style == "table" or shown < stream.total):
        cut_by_table = style == "table" and shown == most_rows
        complain(_summary(shown, stream, exhaustive, cut_by_table))


def _summary(shown: int, stream: "Stream", exhaustive: bool, cut_by_table: bool) -> str:
    total = f"{stream.total:,} {stream.kind[:-1] if stream.total == 1 else stream.kind}"
    if shown == stream.total:
        return f"Found {total}." if shown else "Nothing found."
    advice = " Use --format csv or json for more." if cut_by_table else ""
    return f"Showing {shown:,} of {'' if exhaustive else 'at least '}{total}.{advice}"


def print_results(style: str, results: "Results") -> None:
    """Print ranked hits."""
    from modulo7.search.results import Stream

    names = sorted({name for hit in results for name in hit.fields})
    stream = Stream(
        results.total, iter(results), results.kind, reading=results.reading, catalogue_columns=lambda: names
    )
    print_stream(style, stream, exhaustive=results.exhaustive, most_rows=len(results) + 1)
