"""Accents and other escapes in ABC text."""

import html
import re
import unicodedata

_ACCENTS = {
    "`": "\u0300",
    "'": "\u0301",
    "^": "\u0302",
    "~": "\u0303",
    "=": "\u0304",
    "u": "\u0306",
    ".": "\u0307",
    '"': "\u0308",
    "o": "\u030a",
    "H": "\u030b",
    "v": "\u030c",
    "c": "\u0327",
    ",": "\u0327",
    ";": "\u0328",
}
_NAMES = "ss AE ae OE oe AA aa /O /o /L /l DH dh TH th \\ % &"
_LETTERS = dict(zip(_NAMES.split(), "ßÆæŒœÅåØøŁłÐðÞþ\\%&", strict=True))
_ESCAPE = re.compile(
    r"\\(?:u(?P<code>(?![dD][89a-fA-F])[0-9a-fA-F]{4})|U(?P<wide>000[1-9a-fA-F][0-9a-fA-F]{4})"
    rf"|(?P<octal>[23][0-7][0-7])|(?P<letter>{'|'.join(map(re.escape, _LETTERS))})"
    rf"|(?P<accented>[{re.escape(''.join(_ACCENTS))}](?:[A-Za-z]|\{{[A-Za-z]\}})))"
    r"|(?P<entity>&#?\w{1,10};)"
)


def unescape(text: str) -> str:
    r"""Turn `\'e`, `&eacute;`, `\u00e9` and `\351` into é."""
    return _ESCAPE.sub(_character, text) if "\\" in text or "&" in text else text


def _character(found: re.Match[str]) -> str:
    kind = found.lastgroup or ""
    text = found[kind]
    match kind:
        case "entity":
            return html.unescape(text)
        case "letter":
            return _LETTERS[text]
        case "accented":
            return unicodedata.normalize("NFC", text[1:].strip("{}") + _ACCENTS[text[0]])
    return chr(int(text, 8 if kind == "octal" else 16))
