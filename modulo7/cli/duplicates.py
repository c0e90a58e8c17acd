"""Listing the copies in a database."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from modulo7.cli import options
from modulo7.cli.output import as_json, complain, print_csv, print_table
from modulo7.limits import COPY_THRESHOLD, LOWEST_COPY_THRESHOLD

if TYPE_CHECKING:
    from modulo7.library import Library

_COLUMNS = ["group", "similarity", "id", "title", "path"]
_TERMINAL_GROUPS = 25
_MOST_TABLE_GROUPS = 1_000


@click.command()
@click.option(
    "--threshold",
    type=float,
    default=COPY_THRESHOLD,
    show_default=True,
    help=f"The share of notes that copies have in common, from {LOWEST_COPY_THRESHOLD} to 1.",
)
@options.where
@options.with_library
def duplicates(library: "Library", threshold: float, where: str | None, style: str) -> None:
    """Group copies and near-copies, in any format, key or track order. Deletes nothing.

    Example: modulo7 duplicates --format csv > copies.csv
    """
    found = library.duplicates(where=where, threshold=threshold)
    most = _TERMINAL_GROUPS if sys.stdout.isatty() else _MOST_TABLE_GROUPS
    shown = found.groups[:most] if style == "table" else found.groups
    rows = ({"group": number} | asdict(copy) for number, group in enumerate(shown, 1) for copy in group)
    total = sum(map(len, found))
    if style == "json":
        print(as_json({"total": total, "groups": len(found), "hits": list(rows)}, indent=True))
    elif style == "csv":
        print_csv(_COLUMNS, rows)
    else:
        print_table(_COLUMNS, list(rows))
    sys.stdout.flush()
    complain(f"Groups: {len(found):,}, holding {total:,} of {found.searched:,} songs.")
    if found.too_short:
        complain(f"Left out, with too few notes to judge: {found.too_short:,}.")
    if len(shown) < len(found):
        complain(f"Showing the first {len(shown):,} groups. Use --format csv or json for all.")


COMMANDS = [duplicates]
