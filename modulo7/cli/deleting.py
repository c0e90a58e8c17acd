"""Commands that list databases, and delete songs or databases. No file is ever touched."""

import sys
from typing import TYPE_CHECKING

import click

from modulo7.cli import completing, options
from modulo7.cli.output import as_json, complain, print_rows
from modulo7.errors import UsageError

if TYPE_CHECKING:
    from modulo7.library import Library

_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def _confirm(question: str) -> None:
    try:
        agreed = click.confirm(question, err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise UsageError("There was no answer, so nothing was deleted. Add --yes to go ahead.") from None
    if not agreed:
        raise click.Abort


@click.command()
@click.argument("targets", metavar="[ID|PATH]...", shell_complete=completing.files, nargs=-1)
@options.where
@_yes
@options.with_library
def remove(library: "Library", targets: tuple[str, ...], where: str | None, yes: bool, style: str) -> None:
    """Remove songs from the database: by id, by file or folder, or by a condition, which asks first."""
    if where and not targets and not yes and (count := library.remove(where=where, dry_run=True)):
        _confirm(f"Remove {count:,} songs from '{library.settings.db}'?")
    removed = library.remove(targets, where=where)
    if style == "csv":
        print_rows(style, [{"removed": removed}])
    else:
        print(as_json({"removed": removed}) if style == "json" else f"Songs: {removed:,} removed.")


@click.group()
def db() -> None:
    """List or drop databases."""


@db.command("list")
@options.with_library
def list_databases(library: "Library", style: str) -> None:
    """List the databases, and how many songs each has."""
    rows = [{"name": name, "songs": count} for name, count in library.databases().items()]
    print_rows(style, rows)
    if not rows:
        complain("There is no database yet. Make one with `modulo7 index PATH`.")


@db.command()
@click.argument("name", required=False)
@click.option("--db", "option", metavar="NAME", hidden=True)
@options.url
@_yes
def drop(name: str | None, option: str | None, url: str | None, yes: bool) -> None:
    """Delete the database NAME, after asking."""
    from modulo7.library import Library

    if len({name, option} - {None, ""}) != 1:
        raise UsageError("Name one database to drop, as in `modulo7 db drop demo`.")
    with Library(db=name or option, url=url) as library:
        if not yes:
            _confirm(f"Drop '{library.settings.db}' with its {library.sql('select count(*)').total:,} songs?")
        library.drop()
        complain(f"Dropped '{library.settings.db}'.")


COMMANDS = [remove, db]
