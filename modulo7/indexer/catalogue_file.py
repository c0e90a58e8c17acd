"""Reading a catalogue: a CSV or TSV file as spreadsheets and people save it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from modulo7 import limits
from modulo7.errors import UsageError
from modulo7.indexer.report import Unmatched
from modulo7.plugins.readers.table import find_header, plain_text, records
from modulo7.plugins.reading import printable
from modulo7.schema import OVERRIDABLE, column_name, installed_schema, squeeze

_LONGEST_NAME = 60
_PATHS = ("path", "filepath", "fullpath", "relativepath", "pathname")
_FILES = ("filename", "file")
_TUNES = ("tunenumber", "tuneno", "tune", "x")
_SONG_ID = re.compile("[0-9a-f]{20}")


class Row(NamedTuple):
    """One row: where it starts, what it names, and its cells in the order of the columns."""

    line: int
    file: str
    song_id: str
    tune: str
    cells: tuple[str, ...]

    @property
    def name(self) -> str:
        """What it names, for messages."""
        return (self.file or self.song_id) + (f", tune {self.tune}" if self.tune else "")


@dataclass
class Catalogue:
    """A catalogue as read. `notes` say which columns were renamed, and `unusable` rows fit no header."""

    path: Path
    separator: str
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    unusable: list[Unmatched] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _snake_case(header: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", header.lower()))[:_LONGEST_NAME].rstrip("_")


def _is_header(cells: list[str]) -> bool:
    """Ask for a column that names the song, and another."""
    names = [squeeze(_snake_case(cell)) for cell in cells]
    # In a title row such as "File:;songs.xlsx", the colon marks a label.
    keys = {name for name, cell in zip(names, cells, strict=True) if not cell.endswith(":")}
    return sum(map(bool, names)) > 1 and bool(keys & {*_PATHS, *_FILES, "songid", "id"})


def _sound_records(text: str, separator: str, start: int) -> Iterator[tuple[int, list[str]]]:
    for line, cells in records(text, separator, start):
        if isinstance(cells, ValueError):
            raise cells
        yield line, cells


def _name_columns(headers: dict[int, str], notes: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for place, header in headers.items():
        plain = _snake_case(header) or str(place + 1)
        known = installed_schema().find(plain)
        name = wanted = column_name(plain)
        if squeeze(name) in names:
            numbered = (column_name(f"{wanted}_{number}") for number in count(2))
            name = next(other for other in numbered if squeeze(other) not in names)
            notes.append(f"The column '{header}' is there more than once, so one is called {name}.")
        elif not header:
            notes.append(f"Column {place + 1} has no header, so it is called {name}.")
        elif name != plain and not (known and known.name in OVERRIDABLE):
            why = "starts with a digit" if plain[0].isdigit() else "has a name that Modulo7 uses"
            notes.append(f"The column '{header}' {why}, so it is called {name}.")
        names[squeeze(name)] = name
    return list(names.values())


def _file_of(path: str, name: str) -> str:
    """Beside a file's name, a path may be only its folder."""
    last = re.split(r"[/\\]", path)[-1]
    if not path or not name or path.endswith(name) or last.rpartition(".")[0] == name:
        return path or name
    return f"{path}/{name}"


def _parse(path: Path, text: str) -> Catalogue:
    if not (found := find_header(text, _is_header)):
        raise ValueError("it has no header with a column named path, file or song_id, and at least one other")
    separator, start = found
    catalogue = Catalogue(path, separator)
    below = _sound_records(text, separator, start)
    _, header = next(below)
    if len(header) > limits.MAX_CATALOGUE_COLUMNS * 10:
        raise ValueError(f"it has more than the limit of {limits.MAX_CATALOGUE_COLUMNS} columns")
    table = []
    for rows, (line, cells) in enumerate(below):
        if rows == limits.MAX_CATALOGUE_ROWS:
            raise ValueError(f"it has more than the limit of {limits.MAX_CATALOGUE_ROWS:,} rows")
        if any(cells[len(header) :]):
            reason = f"it has more cells than the header; quote any that holds a {separator!r}"
            catalogue.unusable.append(Unmatched(line, cells[0], reason))
        elif cells != header:
            table.append((line, dict(enumerate(cells))))
    names = [squeeze(_snake_case(cell)) for cell in header]

    def place_of(wanted: tuple[str, ...], form: str | re.Pattern[str] = "(?s:.*)") -> int:
        """Return the first such column whose cells all have a form, or -1."""
        for place in (names.index(name) for name in wanted if name in names):
            if all(re.fullmatch(form, cell) for _, cells in table if (cell := cells.get(place))):
                return place
        return -1

    # A librarian's own `id`, or a `tune` that holds names, is a column like any other.
    ids = place_of(("songid",), _SONG_ID), place_of(("id",), _SONG_ID)
    paths, files, tunes = place_of(_PATHS), place_of(_FILES), place_of(_TUNES, "[0-9]+")
    song_ids = place_of(("songid", "id")) if max(paths, files, *ids) < 0 else max(ids)
    headers = {
        place: cell
        for place, cell in enumerate(header)
        if place not in (paths, files, song_ids, tunes) and (cell or any(c.get(place) for _, c in table))
    }
    catalogue.columns = _name_columns(headers, catalogue.notes)
    for line, row in table:
        file = _file_of(row.get(paths, ""), row.get(files, ""))
        values = tuple(row.get(place, "").replace("\N{NO-BREAK SPACE}", " ") for place in headers)
        catalogue.rows.append(Row(line, file, row.get(song_ids, ""), row.get(tunes, ""), values))
    return catalogue


def read_catalogue(name: str | os.PathLike[str]) -> Catalogue:
    """Read a catalogue, or raise a `UsageError` that names the cause."""
    path = Path(name).expanduser()
    try:
        with path.open("rb") as file:
            data = file.read(limits.MAX_FILE_BYTES + 1)
        if len(data) > limits.MAX_FILE_BYTES:
            raise ValueError(f"it is larger than the limit of {limits.MAX_FILE_BYTES // 2**20} MB")
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise ValueError("it is a workbook; save it as CSV")
        return _parse(path, plain_text(data))
    except (OSError, ValueError) as error:
        reason = str(error.strerror).lower() if isinstance(error, OSError) else error
        raise UsageError(f"Cannot read the catalogue {printable(path)}: {reason}.") from None
