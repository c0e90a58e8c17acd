"""Attaching a catalogue's columns to the songs that its rows name."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from modulo7 import limits, progress
from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.indexer.attach import Change, attach, attachments, stored_songs
from modulo7.indexer.catalogue_file import Catalogue, Row
from modulo7.indexer.catalogue_matching import Match, match_rows
from modulo7.indexer.catalogue_values import AmbiguousNumberError, as_numbers
from modulo7.indexer.report import IndexReport, Unmatched
from modulo7.schema import CATALOGUE, ORIGIN, OVERRIDABLE, squeeze, year_in

Values = dict[str, Any]


def _stored_names(database: Database, catalogue: Catalogue) -> list[str]:
    """Spell each column as the database already does, and keep within the limit."""
    known = {squeeze(name): name for name in database.columns()}
    names = [known.get(squeeze(name), name) for name in catalogue.columns]
    if (total := len({*known.values(), *names} - {*OVERRIDABLE})) > limits.MAX_CATALOGUE_COLUMNS:
        raise UsageError(
            f"With this catalogue '{database.name}' would have {total:,} columns, and the limit is "
            f"{limits.MAX_CATALOGUE_COLUMNS}. No column was attached."
        )
    return names


def _numbers(
    name: str, cells: dict[str, int], separator: str, stored: str | None, notes: list[str]
) -> Values | None:
    """Return the number of each cell, or None for text. `cells` gives a line on which each stands."""
    if name == "year" and (bad := [cell for cell in cells if year_in(cell) is None]):
        notes.append(f"Some years, such as '{bad[0]}' on line {cells[bad[0]]}, can be found only as words.")
    if name in OVERRIDABLE or stored == "text":
        return None
    try:
        numbers = as_numbers(cells, separator)
    except AmbiguousNumberError as error:
        numbers, cell = None, str(error)
        notes.append(
            f"The column {name} is kept as text, since '{cell}' on line {cells[cell]} could be either of "
            "two numbers. Save it without thousands separators, or with another number of decimals."
        )
    if stored and cells and numbers is None:
        notes.append(f"The column {name} held numbers and now holds text too, so all of it compares as text.")
    return numbers


class _Plan:
    """The rows that apply to each song, and the values that they give it."""

    def __init__(self, database: Database, catalogue: Catalogue, report: IndexReport) -> None:
        self._names = _stored_names(database, catalogue)
        matches = []
        report.unmatched += catalogue.unusable
        for outcome in match_rows(database, catalogue):
            if isinstance(outcome, Match):
                matches.append(outcome)
            else:
                report.unmatched.append(outcome)
        matches = list(self._agreeing(matches, report))
        report.unmatched.sort()
        self.rows: defaultdict[str, list[Row]] = defaultdict(list)
        # A row for one tune comes after a row for its whole book, and so prevails.
        for row, songs in sorted(matches, key=lambda match: bool(match.row.song_id or match.row.tune)):
            for song_id in songs:
                self.rows[song_id].append(row)
        stored = database.columns()
        self._numbers = []
        for place, name in enumerate(self._names):
            cells = {row.cells[place]: row.line for row, _ in matches if row.cells[place]}
            self._numbers.append(_numbers(name, cells, catalogue.separator, stored.get(name), report.notes))

    def _agreeing(self, matches: list[Match], report: IndexReport) -> Iterator[Match]:
        """Leave out, and report, the rows that say different things of the same songs."""
        groups = defaultdict(list)
        for match in matches:
            groups[bool(match.row.song_id or match.row.tune), match.songs[0]].append(match)
        for group in groups.values():
            rows = [match.row for match in group]
            columns = zip(self._names, zip(*(row.cells for row in rows), strict=True), strict=True)
            if disputed := next((name for name, cells in columns if len({*cells} - {""}) > 1), None):
                lines = ", ".join(str(row.line) for row in rows[:5]) + (", …" if len(rows) > 5 else "")
                reason = f"lines {lines} name the same song but differ in {disputed}"
                report.unmatched += [Unmatched(row.line, row.name, reason) for row in rows]
            else:
                yield from group

    def applied(self, song_id: str, before: Values) -> Values:
        """Return a song's columns with the catalogue's in place of any of the same names."""
        values = {name: value for name, value in before.items() if name not in self._names}
        for row in self.rows[song_id]:
            for name, numbers, cell in zip(self._names, self._numbers, row.cells, strict=True):
                if cell and (numbers is None or cell in numbers):
                    values[name] = numbers[cell] if numbers else cell
        return values


def _changes(database: Database, plan: _Plan) -> Iterator[Change]:
    with progress.bar("Cataloguing", len(plan.rows), " songs") as bar:
        for song in stored_songs(database, [f"{ORIGIN}.attached.{CATALOGUE}"]):
            if song["id"] in plan.rows:
                before = attachments(song).get(CATALOGUE, {})
                if (after := plan.applied(song["id"], before)) != before:
                    yield song["id"], {CATALOGUE: after}
                bar.update()


def attach_catalogue(database: Database, catalogue: Catalogue, report: IndexReport) -> None:
    """Attach a catalogue to the stored songs, and add the outcome to a report."""
    if "year" not in database.state().features:
        raise UsageError(f"Run `modulo7 reindex --db {database.name}` before attaching a catalogue to it.")
    database.songs.refresh()
    report.notes += catalogue.notes
    done = attach(database, _changes(database, _Plan(database, catalogue, report)))
    report.catalogued += done.songs
    report.failed += done.failed
