"""Whether a catalogue's column holds numbers, judged from all its cells."""

import re
import unicodedata
from collections.abc import Collection

Number = int | float

# What people type for "no number".
_BLANKS = {"", "-", "–", "—", "?", "n/a", "na", "null", "none", "nan", "unknown"}
_BLANKS |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
# A longer run of digits is an identifier, and a double could not hold it.
_TOO_LARGE = 10**15
# Folding would turn 10² into 102.
_RAISED = re.compile("[²³¹\u2070-\u209f]")


class AmbiguousNumberError(ValueError):
    """The cell, such as 1,234, could be either of two numbers."""


def _read(cells: Collection[str], decimal: str, thousands: str) -> dict[str, Number] | None:
    """Read every cell by one convention. Leading zeros mark an identifier."""
    gap = rf"[{thousands} '’]"
    whole = rf"0|[1-9][0-9]{{0,14}}|[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}}){{1,4}}"
    pattern = re.compile(rf"[-−]?(?:{whole})(?:[{decimal}][0-9]+(?:[eE][-+]?[0-9]{{1,2}})?)?")
    numbers: dict[str, Number] = {}
    for cell in cells:
        if not pattern.fullmatch(plain := unicodedata.normalize("NFKC", cell)) or _RAISED.search(cell):
            return None
        number = float(re.sub(gap, "", plain).replace(decimal, ".").replace("−", "-"))
        if abs(number) >= _TOO_LARGE:
            return None
        numbers[cell] = int(number) if number.is_integer() else number
    return numbers


def as_numbers(cells: Collection[str], separator: str) -> dict[str, Number] | None:
    """Return the number in each cell that is not blank, or None if the column is text."""
    filled = [cell for cell in dict.fromkeys(cells) if cell.lower() not in _BLANKS]
    by_point, by_comma = _read(filled, ".", ","), _read(filled, ",", ".")
    if by_point and by_comma and by_point != by_comma:
        # Spreadsheets separate with semicolons where the comma is the decimal mark.
        doubtful = (c for c in filled if by_point[c] != by_comma[c] and ("," in c or separator == ";"))
        if cell := next(doubtful, None):
            raise AmbiguousNumberError(cell)
    return by_point or by_comma or None
