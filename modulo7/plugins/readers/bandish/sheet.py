"""One bandish: a grid with a tab between beats, or plain sargam."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import groupby

from modulo7.errors import QueryError, ReadError
from modulo7.music import Song
from modulo7.music.tala import beats_of
from modulo7.plugins.notations.sargam import DIALECTS, read_sargam
from modulo7.plugins.notations.sargam.signs import Sign
from modulo7.plugins.readers.bandish.cycles import Cycle, beats_from, song_of
from modulo7.plugins.readers.bandish.rows import Sheet, cells_of


def read_sheet(sheet: Sheet, stated: Mapping[str, str] | None = None) -> Song:
    """Make a song of sorted rows. The `stated` facts outrank the sheet's own."""
    facts = sheet.facts | {"lyrics": "\n".join(sheet.lyrics) or sheet.facts.get("lyrics", "")}
    facts |= {name: value for name, value in (stated or {}).items() if value}
    if not sheet.notes:
        raise ReadError('it has no row of swaras, such as "S R G m P"')
    is_grid = sheet.is_grid
    text = "\n".join("\t".join(cells_of(row.text)) if is_grid else row.text for row in sheet.notes)
    scale = f"{facts.get('aroha', '')} {facts.get('avaroha', '')}"
    is_numbered = DIALECTS["carnatic"].likely(scale)
    try:
        dialect = facts.get("dialect") or ("carnatic" if is_numbered else None)
        reading = read_sargam(text, dialect, scale=scale if is_numbered else "", in_beats=is_grid)
    except QueryError as error:
        if error.span is None or stated is not None:
            raise ReadError(error.reason) from None
        row = sheet.notes[text.count("\n", 0, error.span[0])]
        raise ReadError(f"line {row.line}: {error.reason}") from None
    facts["dialect"] = reading.dialect
    if not is_grid:
        return song_of(_plain_cycles(text, reading.signs), 0, facts)
    cycles = _grid_cycles(text, reading.signs)
    return song_of(cycles, sheet.beats or beats_of(facts.get("tala", "")) or max(map(len, cycles)), facts)


def _grid_cycles(text: str, signs: tuple[Sign, ...]) -> list[list[list[Sign]]]:
    cycles: list[list[list[Sign]]] = [[[] for _ in row.split("\t")] for row in text.split("\n")]
    cells = [cell for cycle in cycles for cell in cycle]
    ends = [found.start() for found in re.finditer("[\t\n]", text)]
    for sign in signs:
        if sign.kind not in ("bar", "end"):
            cells[bisect_right(ends, sign.place)].append(sign)
    return cycles


def _plain_cycles(text: str, signs: tuple[Sign, ...]) -> Iterator[Cycle]:
    """Where most words are one swara, a word is a beat. Otherwise each swara is."""
    gaps = [found.start() for found in re.finditer(r"[\s|]+", text)]
    stretches = groupby((sign for sign in signs if sign.kind != "bar"), lambda sign: sign.kind == "end")
    lines = [
        [list(word) for _, word in groupby(line, lambda sign: bisect_right(gaps, sign.place))]
        for is_end, line in stretches
        if not is_end
    ]
    sizes = [sum(sign.kind != "kan" for sign in word) for line in lines for word in line]
    has_beats = 2 * sizes.count(1) > len(sizes)
    for line in lines:
        yield beats_from(line if has_beats else ([sign] for word in line for sign in word))
