"""Comparing ragas, and identifying and checking tunes."""

import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from modulo7.cli import completing, options
from modulo7.cli.hits import print_results
from modulo7.cli.output import as_json, complain, print_csv, print_rows, print_table

if TYPE_CHECKING:
    from modulo7.library import Library
    from modulo7.music import Song
    from modulo7.search.results import Results

_FILE_NAME = re.compile(r".{0,250}\w\.[a-z]{3,8}")

_music = click.argument(
    "words", metavar="SARGAM|FILE|ID", shell_complete=completing.files, nargs=-1, required=True
)
_sa = click.option(
    "--sa", metavar="NOTE", help="Sa in a MIDI or staff file, such as D or C#4.  [default: found]"
)


def print_ranking(style: str, results: "Results") -> None:
    """Print ranked ragas."""
    if style == "json":
        print_results(style, results)
        return
    complain(f"Read as {results.reading}")
    print_rows(style, [{"score": hit.score, "raga": hit.title, **hit.fields} for hit in results])


def _music_of(words: tuple[str, ...], dialect: str | None) -> "Song | Path | str":
    """Take the words for a file if there is one of that name, or if they end like a file's name."""
    from modulo7.plugins.notations.sargam import using_dialect

    text = options.free_text(words)
    # Unlike `Path.is_file`, this does not fail on sargam that is too long for a name.
    exists = any(map(os.path.isfile, (text, text.rpartition("#")[0])))
    if exists or _FILE_NAME.fullmatch(text):
        with using_dialect(dialect):
            return options.song_or_id(text)
    return text


@click.command()
@click.argument("words", metavar="RAGA", nargs=-1, required=True)
@click.option("--by", metavar="METHOD", help="The method; `raga evaluate` lists them.  [default: chalan]")
@options.limit
@options.with_library
def similar(library: "Library", words: tuple[str, ...], by: str | None, limit: int, style: str) -> None:
    """Find the ragas most like one, with what they share and how each differs."""
    print_ranking(style, library.ragas.similar(" ".join(words), by, limit=limit))


@click.command(context_settings=options.FREE_TEXT)
@_music
@options.dialect
@_sa
@options.limit
@options.with_library
def identify(
    library: "Library", words: tuple[str, ...], dialect: str | None, sa: str | None, limit: int, style: str
) -> None:
    """Rank the ragas that a phrase, a file or a stored song may be in.

    For example: modulo7 raga identify "'N R G M D N S' N D P M G R S"
    """
    print_ranking(style, library.ragas.identify(_music_of(words, dialect), dialect, sa=sa, limit=limit))


@click.command(context_settings=options.FREE_TEXT)
@_music
@click.option("--raga", metavar="NAME", help="The raga.  [default: the one that the composition names]")
@options.dialect
@_sa
@options.with_library
def check(
    library: "Library",
    words: tuple[str, ...],
    raga: str | None,
    dialect: str | None,
    sa: str | None,
    style: str,
) -> None:
    """Mark the notes and movements of a composition that are foreign to its raga.

    In a file of several compositions, FILE#3 is the third.
    """
    report = library.ragas.check(_music_of(words, dialect), raga, dialect=dialect, sa=sa)
    complain(f"Read as {report.reading}")
    if style == "json":
        print(as_json(report, indent=True))
    else:
        columns = ["bar", "line", "note", "kind", "swaras", "reason"]
        (print_csv if style == "csv" else print_table)(columns, list(map(asdict, report.findings)))
    notes = sum(finding.kind == "note" for finding in report.findings)
    counts = f"notes: {notes:,} of {report.notes:,}; movements: {len(report.findings) - notes:,}"
    complain(
        f"Foreign to {report.raga}: {counts}." if report.findings else f"Nothing is foreign to {report.raga}."
    )


SUBCOMMANDS = [similar, identify, check]
