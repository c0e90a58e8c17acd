"""MEI 3 to 5 in common notation. A song is a movement and a voice is a staff, at sounding pitch."""

from collections.abc import Iterator
from pathlib import Path

from modulo7.errors import ReadError
from modulo7.music import Song
from modulo7.plugins.readers.mei.header import describe
from modulo7.plugins.readers.mei.markup import resolve
from modulo7.plugins.readers.mei.score import read_movement
from modulo7.plugins.readers.xml_tree import Element, parse_xml, root_name

_ROOTS = ("mei", "meiCorpus", "music")
_HEAD_BYTES = 2**16


def read(path: Path) -> Iterator[Song | ReadError]:
    """Yield each movement in a file."""
    root, damage = parse_xml(path.read_bytes())
    if root.tag not in _ROOTS:
        raise ReadError(f"the file is not an MEI score: its root element is <{root.tag[:40]}>")
    resolve(root)
    if not (
        works := [(work, found) for work in list(root.iter("mei")) or [root] if (found := _movements(work))]
    ):
        raise ReadError(damage or "the file describes music but holds no score")
    for work, movements in works:
        for movement, facts in zip(movements, describe(work, movements), strict=True):
            try:
                yield read_movement(movement, facts, damage)
            except ReadError as error:
                yield ReadError(f"{facts['title']}: {error}") if len(movements) > 1 else error


def claims(path: Path) -> bool:
    """Tell from its first bytes whether a file is MEI."""
    with path.open("rb") as file:
        return root_name(file.read(_HEAD_BYTES)) in ("mei", "meiCorpus")


def _movements(work: Element) -> list[Element]:
    return [mdiv for mdiv in work.iter("mdiv") if any(child.tag in ("score", "parts") for child in mdiv)]
