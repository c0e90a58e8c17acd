"""Commands that change what is stored."""

import sys
from typing import TYPE_CHECKING

import click

from modulo7.cli import completing, options
from modulo7.cli.output import as_json, complain, print_rows

if TYPE_CHECKING:
    from modulo7.indexer.report import IndexReport
    from modulo7.library import Library


def print_report(style: str, report: "IndexReport") -> None:
    """Print the counts, and each failure on standard error."""
    for failure in report.failed:
        complain(f"{failure.path}: {failure.reason}")
    for note in report.notes:
        complain(note)
    for row in report.unmatched:
        complain(f"Catalogue line {row.line} ({row.name}): {row.reason}")
    if style == "json":
        failed, unmatched = [f._asdict() for f in report.failed], [u._asdict() for u in report.unmatched]
        print(as_json(vars(report) | {"failed": failed, "unmatched": unmatched}, indent=True))
    elif style == "csv":
        print_rows(style, [vars(report) | {"failed": len(report.failed), "unmatched": len(report.unmatched)}])
    else:
        print(report)


@click.command()
@click.argument("paths", metavar="PATH...", shell_complete=completing.files, nargs=-1)
@click.option(
    "--collection", metavar="NAME", help="The name that ids are made from.  [default: the folder's]"
)
@click.option(
    "--metadata",
    metavar="CSV",
    shell_complete=completing.files,
    help="A catalogue whose columns to attach. Needs no PATH.",
)
@click.option("--prune", is_flag=True, help="Remove the songs whose files have been deleted.")
@click.option("--part", metavar="N/TOTAL", help="Index one share of the files, such as 2/8.")
@options.dialect
@options.with_library
def index(
    library: "Library",
    paths: tuple[str, ...],
    collection: str | None,
    metadata: str | None,
    prune: bool,
    part: str | None,
    dialect: str | None,
    style: str,
) -> None:
    """Index files and folders. Exits with 1 if any file could not be read; the others are stored."""
    report = library.index(
        paths, collection=collection, metadata=metadata, prune=prune, dialect=dialect, part=part
    )
    print_report(style, report)
    if report.failed:
        sys.exit(1)


@click.command()
@options.with_library
def reindex(library: "Library", style: str) -> None:
    """Fill in new and changed features from the stored songs. Needs no source files."""
    report = library.reindex()
    if style == "json":
        print(as_json(report, indent=True))
    elif style == "csv":
        print_rows(style, [vars(report)])
    else:
        print(report)


COMMANDS = [index, reindex]
