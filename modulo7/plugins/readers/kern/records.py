"""Humdrum reference records, such as `!!!OTL: title`."""

import html
import re
from typing import Any

_RECORD = re.compile(r"!!!\s*([A-Za-z]{3}#?)\d*(@{1,2}[\w-]*)?\s*:(.*)")
_MARKUP = re.compile(r"</?(?:i|b|em|sup|sub)>")
_NAMES = {
    "OTL": "title",
    "OTP": "popular title",
    "OTA": "alternative title",
    "OPR": "work",
    "OMV": "movement number",
    "OMD": "movement",
    "OPS": "opus",
    "ONM": "number",
    "ODT": "date",
    "ODE": "dedication",
    "OCY": "country",
    "ONB": "notes",
    "COM": "composer",
    "COA": "attributed composer",
    "COS": "suspected composer",
    "CDT": "composer dates",
    "CNT": "nationality",
    "LYR": "lyricist",
    "LIB": "librettist",
    "LAR": "arranger",
    "TRN": "translator",
    "TXO": "language",
    "MPN": "artist",
    "SCT": "catalogue",
    "SCA": "catalogue",
    "GTL": "collection",
    "ACO": "collection",
    "AGN": "genre",
    "AST": "style",
    "AFR": "form",
    "AIN": "instruments",
    "ARE": "origin",
    "PPR": "publisher",
    "PDT": "published",
    "YOR": "edition",
    "YEC": "rights",
    "EED": "editor",
    "ENC": "encoder",
}


def describe(lines: list[str]) -> dict[str, Any]:
    """Return the title, composer and metadata that a piece's lines give, as fields of a song."""
    originals: dict[str, list[str]] = {}
    translations: dict[str, list[str]] = {}
    for found in [_RECORD.match(line) for line in lines if "!!!" in line]:
        if found and (name := _NAMES.get(found[1].upper())) and (value := _plain(found[3])):
            # @@ marks the original language and @ a translation.
            is_translation = found[2] and not found[2].startswith("@@")
            (translations if is_translation else originals).setdefault(name, []).append(value)
    if "title" in originals and "title" in translations:
        originals["translated title"] = translations["title"]
    facts = {name: "; ".join(dict.fromkeys(values)) for name, values in (translations | originals).items()}
    title = facts.pop("title", None) or facts.get("popular title") or facts.get("work", "")
    composer = facts.pop("composer", None) or facts.get("attributed composer")
    return {"title": title, "composer": composer, "metadata": facts}


def header_start(lines: list[str], first: int, start: int, following: int) -> int:
    """Find where the records between two pieces stop closing one and start opening the next.

    The earlier piece has its header from line `first` and its spines from `start`; the later one has
    its spines from `following`. Its header begins at a segment mark, or with a record the other's had.
    """
    gap = following
    while lines[gap - 1].startswith("!!") or not lines[gap - 1]:
        gap -= 1
    codes = {line[:6] for line in lines[first:start] if line.startswith("!!!")}
    segments = [number for number in range(gap, following) if lines[number].startswith("!!!!SEGMENT")]
    repeats = [number for number in range(gap, following) if lines[number][:6] in codes]
    return (segments or repeats or [following])[0]


def _plain(value: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", value)).split())
