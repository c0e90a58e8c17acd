"""Writing a matplotlib figure as an image."""

from pathlib import Path
from typing import TYPE_CHECKING

from modulo7.errors import UsageError
from modulo7.exporting.files import new_file, refuse_existing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_destination(path: Path, *, force: bool) -> None:
    """Raise, before the long work, unless an image may be written there."""
    path = path.expanduser()
    if path.suffix.lower() not in (".png", ".svg") or not path.parent.is_dir():
        raise UsageError(f"Cannot draw '{path}': the name must end in .png or .svg, in a folder that exists.")
    refuse_existing(path, force)


def write_image(figure: "Figure", path: Path) -> None:
    """Write a figure to a destination that has been checked, in the format that its ending names."""
    with new_file(path, force=True) as file:
        figure.savefig(file, format=path.suffix[1:].lower())
