"""Sangeet XML, whose cells are typed for the Ome Swarlipi font."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from modulo7.errors import QueryError
from modulo7.music import Song
from modulo7.plugins.notations.sargam import DIALECTS
from modulo7.plugins.notations.sargam.signs import Sign, scan, tidy
from modulo7.plugins.readers.bandish.cycles import Beat, beats_from, song_of
from modulo7.plugins.readers.xml_tree import Element, parse_xml, root_name, text_of

_DIALECT = DIALECTS["ome"]
_FACTS = {
    "title": "TITLE",
    "composer": "COMPOSER",
    "year": "YEAR",
    "genre": "GENRE",
    "raga": "RAAG_NAME",
    "thaat": "THAAT",
    "tala": "TAAL_NAME",
}
_WORD = re.compile(r"(?:<sup>[^<]*</sup>|\S)+")


def claims(path: Path) -> bool:
    """Tell by the root element."""
    with path.open("rb") as file:
        return root_name(file.read(2**16)).lower() == "swarlipi"


def _signs(word: str, faults: list[str]) -> list[Sign]:
    try:
        return [sign for sign in scan(word, _DIALECT) if sign.kind != "bar"]
    except QueryError:
        faults.append(word)
        return [Sign("hold", 0)]


def _beats(column: Element, faults: list[str]) -> list[Beat]:
    # Kans are in <sup>, which is usually escaped but may be an element.
    for kan in column.iter("sup"):
        kan.text = f"<sup>{kan.text or ''}</sup>"
    content = column.find("CONTENT")
    words = _WORD.findall(tidy(text_of(column if content is None else content)))
    return beats_from(_signs(word, faults) for word in words)


def read(path: Path) -> Iterator[Song]:
    """Yield the file's one composition. A row is a cycle, and a column one of its divisions."""
    root, damage = parse_xml(path.read_bytes())
    facts = {name: text_of(root.find(f".//{tag}")) for name, tag in _FACTS.items()}
    divisions = [int(beats) for beats in re.findall("[0-9]{1,2}", text_of(root.find(".//BEAT_PATTERN")))]
    cycles = []
    faults: list[str] = []
    for row in root.iter("ROW"):
        cycle: list[Beat] = []
        for place, column in enumerate(row.iter("COL")):
            beats = _beats(column, faults)
            # A line that starts late has its rests first.
            rests: list[Beat] = [[]] * (sum(divisions[: place + 1]) - len(cycle) - len(beats))
            cycle += beats + rests if any(cycle) else rests + beats
        if any(cycle):
            cycles.append(cycle)
    if faults and not damage:
        damage = f"{faults[0][:40]!r} is not a swara; beats left out: {len(faults)}"
    yield replace(song_of(cycles, sum(divisions), facts | {"dialect": _DIALECT.name}), damage=damage)
