"""A table of compositions, with the columns `raga`, `title` and `notation` and any others."""

from collections.abc import Iterator
from itertools import islice

from modulo7.errors import Modulo7Error, ReadError
from modulo7.limits import MAX_SONGS_PER_FILE
from modulo7.music import Song
from modulo7.plugins.readers.bandish.rows import Row, fact_name, sort_rows
from modulo7.plugins.readers.bandish.sheet import read_sheet
from modulo7.plugins.readers.table import find_header, records

_ROWS_SAMPLED = 20


def _is_header(cells: list[str]) -> bool:
    names = {fact_name(cell) for cell in cells if not cell.endswith(":")}
    return "notation" in names and bool(names & {"raga", "title"})


def _rows(text: str) -> Iterator[tuple[int, dict[str, str] | ReadError]]:
    if not (found := find_header(text, _is_header)):
        return
    rows = records(text, *found)
    _, header = next(rows)
    if isinstance(header, ValueError):
        raise ReadError(str(header))
    names = [fact_name(cell) for cell in header]
    # Beside a column called notation, one called notes holds remarks.
    if "notation" in (plain := [cell.lower() for cell in header]):
        names = [cell if name == "notation" else name for name, cell in zip(names, plain, strict=True)]
    for line, cells in rows:
        if isinstance(cells, ValueError):
            yield line, ReadError(str(cells))
        elif any(cells[len(header) :]):
            yield (
                line,
                ReadError(f"line {line} has more cells than the header; quote any that holds a {found[0]!r}"),
            )
        elif cells != header:
            yield line, {name: cell for name, cell in zip(names, cells, strict=False) if name}


def is_table(text: str) -> bool:
    """Tell compositions from a librarian's catalogue, whose notation column might say "staff"."""
    rows = [row for _, row in islice(_rows(text), _ROWS_SAMPLED) if isinstance(row, dict)]
    is_plain = bool(rows) and rows[0].keys() == {"raga", "title", "notation"}
    return is_plain or any(sort_rows(row.get("notation", "")).is_music for row in rows)


def read_table(text: str) -> Iterator[Song | ReadError]:
    """Yield each row's song, or what is wrong with it."""
    rows = list(islice(_rows(text), MAX_SONGS_PER_FILE + 1))
    if len(rows) > MAX_SONGS_PER_FILE:
        raise ReadError(f"the file has more than the limit of {MAX_SONGS_PER_FILE:,} songs")
    for line, row in rows:
        yield row if isinstance(row, ReadError) else _song(line, row)


def _song(line: int, row: dict[str, str]) -> Song | ReadError:
    notation = row.pop("notation", "")
    sheet = sort_rows(notation)
    if notation and not sheet.notes:
        # Reading it anyway names the first thing that is no swara.
        sheet.notes = [Row(1, notation.partition("\n")[0])]
    facts = {name: cell if name == "lyrics" else " ".join(cell.split()) for name, cell in row.items()}
    try:
        return read_sheet(sheet, facts)
    except Modulo7Error as error:
        title = f" ({facts['title'][:60]})" if facts.get("title") else ""
        return ReadError(f"line {line}{title}: {error}")
