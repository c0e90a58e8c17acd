"""Controlling the local node."""

from typing import TYPE_CHECKING

import click

from modulo7.cli import options
from modulo7.cli.output import as_json, print_rows, print_table

if TYPE_CHECKING:
    from modulo7.cluster.node import LocalNode


def _local_node() -> "LocalNode":
    from modulo7.cluster.connection import local_node
    from modulo7.settings import Settings

    return local_node(Settings.load())


def _print_status(style: str) -> None:
    from pathlib import Path

    status = {name: str(v) if isinstance(v, Path) else v for name, v in vars(_local_node().status()).items()}
    if style == "table":
        shown = {"state": "running" if status.pop("running") else "stopped"} | status
        print_table(["node", "value"], [{"node": name, "value": str(v)} for name, v in shown.items() if v])
    elif style == "json":
        print(as_json(status, indent=True))
    else:
        print_rows(style, [status])


@click.group()
def node() -> None:
    """Start, stop or check the local OpenSearch."""


@node.command()
@options.output_format
def start(style: str) -> None:
    """Install and start the node, unless it is running. Any query does this too."""
    _local_node().start()
    _print_status(style)


@node.command()
@options.output_format
def stop(style: str) -> None:
    """Stop the node. Its data stays."""
    _local_node().stop()
    _print_status(style)


@node.command()
@options.output_format
def status(style: str) -> None:
    """Say whether the node is running, and where."""
    _print_status(style)


COMMANDS = [node]
