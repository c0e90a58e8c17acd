"""Images of printed music. Nothing here imports the `sheet` extra until a file needs it."""

from collections.abc import Iterator
from pathlib import Path

from modulo7.errors import MissingExtraError, ReadError
from modulo7.extras import require
from modulo7.music import Song
from modulo7.plugins.readers import signatures


def check_extra() -> None:
    """Raise, saying what to install, unless images can be read."""
    require("sheet", "Looking for music in images and PDFs", "onnxruntime", "PIL", "pypdfium2")


def claims(path: Path) -> bool:
    """Tell whether a file shows staves. One that cannot be decoded is claimed, and so reported."""
    if not (signatures.is_image(path) or signatures.is_pdf(path)):
        return False
    try:
        check_extra()
        from modulo7.plugins.readers.sheet.book import has_staves

        return has_staves(path)
    except MissingExtraError:
        return False
    except ReadError:
        return True


def read(path: Path) -> Iterator[Song | ReadError]:
    """Yield the tunes on single staves in order, and then the scores on joined staves."""
    check_extra()
    from modulo7.plugins.readers.sheet.book import read_book

    return read_book(path)
