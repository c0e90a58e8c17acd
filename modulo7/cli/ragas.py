"""The `raga` group, and looking ragas up."""

import click


@click.group()
def raga() -> None:
    """Look up, compare and identify Hindustani ragas."""


COMMANDS = [raga]
