"""Training the paper's networks, mapping ragas, and measuring the methods."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from modulo7.cli import completing, options
from modulo7.cli.output import as_json, complain, print_rows

if TYPE_CHECKING:
    from modulo7.library import Library


@click.command()
@click.option("--by", metavar="NETWORK", help="Only this network: bilstm or lstm.  [default: both]")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same result.")
@options.with_library
def train(library: "Library", by: str | None, seed: int, style: str) -> None:
    """Learn note embeddings for each raga that has compositions, for `--by bilstm` and `--by lstm`."""
    print_rows(style, list(map(asdict, library.ragas.train(by, seed=seed))))


@click.command("map")
@click.argument("names", metavar="[RAGA]...", nargs=-1)
@click.option("--by", metavar="METHOD", help="The method.  [default: chalan; bilstm for heatmaps]")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    shell_complete=completing.files,
    help="A .png or .svg file.  [default: print coordinates]",
)
@click.option("--heatmap", is_flag=True, help="Draw the named ragas' note embeddings instead.")
@options.force
@options.with_library
def map_(
    library: "Library",
    names: tuple[str, ...],
    by: str | None,
    output: str | None,
    heatmap: bool,
    force: bool,
    style: str,
) -> None:
    """Draw a map on which similar ragas lie together: the named ones, or all.

    Examples: `modulo7 raga map -o ragas.png`, `modulo7 raga map Yaman "Yaman Kalyan" --heatmap -o heat.svg`
    """
    if heatmap:
        if output is None:
            raise click.UsageError("A heatmap is an image. Name its file, as in -o heat.png.")
        library.ragas.heatmap(names, Path(output), by, force=force)
    else:
        places = library.ragas.map(names, by, output=output, force=force)
        if output is None or style != "table":
            print_rows(style, list(map(asdict, places)))
    if output is not None:
        complain(f"Drawn in {click.format_filename(output)}.")


@click.command()
@click.option(
    "--train-only",
    metavar="PATTERN",
    help="Songs from files of this name are always learned and never tested.  [default: phrases.*]",
)
@click.option("--leaky", is_flag=True, help="Add perplexity as the paper has it, with the answer in view.")
@options.with_library
def evaluate(library: "Library", train_only: str | None, leaky: bool, style: str) -> None:
    """Measure every method on this database's compositions: clustering, identification and perplexity."""
    found = library.ragas.evaluate(train_only=train_only, leaky=leaky)
    if style == "json":
        print(as_json(found, indent=True))
    elif style == "csv":
        rates = {f"check_{name}": rate for name, rate in found.check.items()}
        print_rows(style, [*found.methods, {"method": "check", **rates}])
    else:
        print_rows(style, found.methods)
        print()
        print_rows(style, [{"command": "check", **found.check}])
    sys.stdout.flush()
    complain(
        f"Left out in turn: {found.compositions:,} compositions, identified among their "
        f"{found.eligible_ragas:,} ragas and among all {found.known_ragas:,}. "
        f"Only learned from: {found.training_only:,} songs."
    )
    for note in found.notes:
        complain(note)


SUBCOMMANDS = [train, map_, evaluate]
