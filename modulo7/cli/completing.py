"""What the shell offers at Tab, beyond the commands, options and choices that click knows."""

from collections.abc import Callable
from typing import Literal

import click


def names_of(
    kind: Literal["measures", "notations"],
) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Complete the name of an installed plugin."""

    def complete(_context: click.Context, _option: click.Parameter, typed: str) -> list[str]:
        from modulo7.plugins.registry import installed

        return [name for name in getattr(installed(), kind) if name.startswith(typed)]

    return complete


# click offers nothing for a plain string, so parameters that may name a file say so.
files = click.Path().shell_complete
