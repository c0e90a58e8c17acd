"""The `lyrics` commands."""

import click


@click.group()
def lyrics() -> None:
    """Work out the meaning, sentiment and genre of lyrics."""


COMMANDS = [lyrics]
