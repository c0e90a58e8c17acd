"""Typed values from text, and why a text is not one."""

import re
import unicodedata

from modulo7.errors import did_you_mean
from modulo7.music.key import MODES, Key
from modulo7.query_translator.tree import Value
from modulo7.schema import Field, Schema, squeeze

# Up to here a double holds every whole number exactly.
MAX_NUMBER = 10**15
# What Python makes of bytes that are not UTF-8. JSON cannot carry it.
SURROGATE = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"[-+−]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def shown(text: str) -> str:
    """Quote a user's text for a message, on one line and not too long."""
    line = "".join(c if c.isprintable() else " " for c in text[:40])
    return f"'{line}…'" if len(text) > 40 else f"'{line}'"


def known_values(field: Field, schema: Schema) -> tuple[str, ...]:
    """Return every value that a keyword can have, or nothing if any is possible."""
    return schema.sources if field.name == "source" else field.values


def find_name(text: str, names: tuple[str, ...]) -> str | None:
    """Return the name that the text spells, whatever its case, spaces and underscores."""
    wanted = squeeze(text)
    return next((name for name in names if squeeze(name) == wanted), None)


def is_ordered(field: Field, schema: Schema) -> bool:
    """Tell whether `<` and `between` mean anything for a field."""
    return field.type not in ("boolean", "key") and not field.long and not known_values(field, schema)


def read_value(text: str, field: Field, schema: Schema) -> Value | None:
    """Return the value of the field's type that the text spells, if any."""
    if field.type in ("number", "integer"):
        return _read_number(text.strip())
    if field.type == "boolean":
        return {"true": True, "false": False}.get(text.lower())
    if field.type == "key":
        return Key.parse(" ".join(text.split()))
    if names := known_values(field, schema):
        return find_name(text, names)
    return (field.canonical or str)(unicodedata.normalize("NFC", text))


def why_not_a_value(text: str, field: Field, schema: Schema) -> str:
    """Explain why `read_value` found nothing."""
    hint = ""
    if field.type in ("number", "integer"):
        expected = "a number between -1e15 and 1e15" if _NUMBER.fullmatch(text) else "a number"
    elif field.type == "boolean":
        expected, hint = "true or false", did_you_mean(text, ("true", "false"))
    elif field.type == "key":
        keys = (str(Key.from_signature(signature, mode)) for mode in MODES for signature in range(-7, 8))
        expected, hint = "a key such as C, F#m or 'Bb dorian'", did_you_mean(text, keys)
    else:
        names = known_values(field, schema)
        expected = f"one of {', '.join(names[:20])}{', …' if len(names) > 20 else ''}"
        hint = did_you_mean(text, names)
    return f"Expected {expected} for {field.name}, but found {shown(text)}.{hint}"


def _read_number(text: str) -> float | None:
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace("−", "-"))
    if abs(number) > MAX_NUMBER:
        return None
    # This also turns -0.0, which OpenSearch sorts below zero, into 0.
    return int(number) if number.is_integer() else number
