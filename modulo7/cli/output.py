"""Printing rows as a table, JSON or CSV. Whatever a song's text holds, it stays text."""

import csv
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_FORMULA_STARTS = ("=", "+", "-", "@")
# Where the decimal mark is a comma, spreadsheets start a cell at each semicolon.
_FORMULA_AFTER_SEMICOLON = re.compile(r';(?=["\s]*[=+@-])')


def _harmless(text: str) -> str:
    return _CONTROL.sub(" ", text)


def complain(message: str) -> None:
    """Print a message on standard error, without any escape codes that a file put in it."""
    print(_harmless(message), file=sys.stderr)


def as_json(value: Any, *, indent: bool = False) -> str:
    """Encode plain data and dataclasses."""
    import orjson

    return orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else 0).decode()


def _plain(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return "; ".join(map(str, value)) if isinstance(value, list | tuple) else value


def _spreadsheet_cell(value: Any) -> Any:
    if not isinstance(value := _plain(value), str):
        return value
    text = _FORMULA_AFTER_SEMICOLON.sub(";'", _harmless(value))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def print_csv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Print rows as they come. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_spreadsheet_cell, columns))
    writer.writerows([_spreadsheet_cell(row.get(column)) for column in columns] for row in rows)


def _table_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}".removesuffix(".000")
    return "" if value is None else _harmless(str(_plain(value)))


def print_table(columns: Sequence[str], rows: Sequence[Row]) -> None:
    """Print the columns that hold anything, fitted to the terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    filled = [column for column in columns if any(row.get(column) is not None for row in rows)]
    for column in filled:
        numeric = all(type(row.get(column) or 0) in (int, float) for row in rows)
        table.add_column(
            column, justify="right" if numeric else "left", no_wrap=numeric or column == "id", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_table_cell(row.get(column))) for column in filled))
    if rows:
        Console(width=None if sys.stdout.isatty() else 200, markup=False, emoji=False).print(table)


def print_rows(style: str, rows: Sequence[Row]) -> None:
    """Print a short list of rows."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    if style == "json":
        print(as_json(rows, indent=True))
    else:
        (print_csv if style == "csv" else print_table)(columns, rows)
