"""The `raga` group, and looking ragas up."""

import click

from modulo7.cli import raga_queries


@click.group()
def raga() -> None:
    """Look up, compare and identify Hindustani ragas."""


for _query in raga_queries.SUBCOMMANDS:
    raga.add_command(_query)

COMMANDS = [raga]
