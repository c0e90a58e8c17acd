"""The `raga` group, and looking ragas up."""

from typing import TYPE_CHECKING

import click

from modulo7.cli import options
from modulo7.cli.hits import print_results
from modulo7.cli.output import as_json, print_csv, print_table

if TYPE_CHECKING:
    from modulo7.library import Library

from modulo7.cli import raga_queries, raga_training


@click.group()
def raga() -> None:
    """Look up, compare and identify Hindustani ragas."""


for _query in (*raga_queries.SUBCOMMANDS, *raga_training.SUBCOMMANDS):
    raga.add_command(_query)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


@raga.command("list")
@click.option("--thaat", metavar="NAME", help="Only ragas of this thaat.")
@click.option("--vadi", metavar="SWARA", help="Only ragas with this vadi.")
@click.option("--samvadi", metavar="SWARA", help="Only ragas with this samvadi.")
@click.option("--jati", metavar="NAME", help="Such as audav-sampurna.")
@click.option("--prahar", type=click.IntRange(1, 8), help="The watch: 1 is 6 to 9 in the morning.")
@click.option("--notes", metavar="SWARAS", help="Swaras that they must all have.")
@click.option("--without-notes", metavar="SWARAS", multiple=True, help="Swaras that they must not have.")
@click.option("--phrase", metavar="SWARAS", multiple=True, help="A phrase that they must have.")
@click.option("--without-phrase", metavar="SWARAS", multiple=True, help="A phrase that they must not have.")
@click.option("--where", metavar="CONDITION", help="Only ragas that meet this SQL condition.")
@click.option("--limit", type=int, help="The most ragas to show.  [default: all]")
@options.with_library
def list_ragas(
    library: "Library",
    notes: str | None,
    without_notes: tuple[str, ...],
    phrase: tuple[str, ...],
    without_phrase: tuple[str, ...],
    where: str | None,
    limit: int | None,
    style: str,
    **equal: str | int | None,
) -> None:
    """List the ragas of the catalogue and of your compositions.

    Example: modulo7 raga list --thaat kafi --phrase "m D n S"
    """
    tests = [f"{name} = {_quoted(str(value))}" for name, value in equal.items() if value is not None]
    tests += [f"notes contains {_quoted(notes)}"] if notes else []
    tests += [f"not notes contains {_quoted(swara)}" for text in without_notes for swara in text.split()]
    tests += [f"phrase contains {_quoted(text)}" for text in phrase]
    tests += [f"not phrase contains {_quoted(text)}" for text in without_phrase]
    tests += [f"({where})" if tests else where] if where else []
    print_results(style, library.ragas.where(" and ".join(tests), limit=limit))


@raga.command()
@click.argument("name", nargs=-1, required=True)
@options.with_library
def show(library: "Library", name: tuple[str, ...], style: str) -> None:
    """Describe a raga, named in any spelling."""
    from modulo7.ragas.documents import description

    found = library.ragas.find(" ".join(name))
    facts = description(found) | {"composition_titles": [one.title for one in found.compositions]}
    if style == "json":
        print(as_json(facts, indent=True))
    elif style == "csv":
        print_csv(list(facts), [facts])
    else:
        hours = [f"{n} ({(3 * n + 3) % 24}:00 to {(3 * n + 5) % 24 + 1}:00)" for n in found.raga.prahar]
        shown = facts | {"prahar": hours, "id": [], "title": []}
        rows = [{"raga": label, found.raga.name: value} for label, value in shown.items() if value != []]
        print_table(["raga", found.raga.name], rows)


COMMANDS = [raga]
