"""The title, composer and other facts at the head of a MusicXML score."""

import re
from typing import Any

from modulo7.plugins.readers.xml_tree import Element, text_of

_FACTS = {
    "work-title": "work",
    "work-number": "work number",
    "movement-title": "movement",
    "movement-number": "movement number",
    "rights": "rights",
    "source": "edition",
    "encoder": "encoder",
}
_CREDITED = ("title", "subtitle", "composer", "lyricist", "arranger", "rights")
_ROLES = {"poet": "lyricist"}
# What notation programs write where the user gave nothing.
_PLACEHOLDER = re.compile(
    r"untitled( score)?|title|composer( / arranger)?|music21( fragment)?|.*\.(xml|mxl|musicxml)",
    re.IGNORECASE,
)


def describe(root: Element) -> dict[str, Any]:
    """Return the title, composer and metadata, as fields of a song."""
    values: dict[str, dict[str, None]] = {}
    for section in root.iterchildren("work", "movement-title", "movement-number", "identification"):
        for element in section.iter("creator", *_FACTS):
            name = _FACTS.get(element.tag) or element.get("type", "").strip().lower() or "composer"
            if text := _meaningful(element):
                values.setdefault(_ROLES.get(name, name), {})[text] = None
    facts = _credits(root) | {name: "; ".join(texts) for name, texts in values.items()}
    credited = facts.pop("title", "")
    work, movement = facts.get("work", ""), facts.get("movement", "")
    if work.casefold() in movement.casefold() or not movement:
        title = movement or work or credited
        facts = {name: text for name, text in facts.items() if text != title}
    else:
        title = f"{work}: {movement}"
    return {"title": title, "composer": facts.pop("composer", None), "metadata": facts}


def _meaningful(element: Element) -> str:
    text = text_of(element)
    return "" if _PLACEHOLDER.fullmatch(text) else text


def _credits(root: Element) -> dict[str, str]:
    """Read the text printed on the first page. Of untyped text, the largest centred one is the title."""
    typed: dict[str, str] = {}
    centred: list[tuple[float, str]] = []
    for credit in root.iterchildren("credit"):
        words = credit.findall("credit-words")
        text = " ".join(filter(None, map(_meaningful, words)))
        if not text or credit.get("page", "1") != "1":
            continue
        kind = text_of(credit.find("credit-type")).lower()
        alignment = words[0].get("justify") or words[0].get("halign") or "center"
        if kind in _CREDITED:
            typed.setdefault(kind, text)
        elif not kind and alignment == "center" and "©" not in text and not text.isdigit():
            size = re.match(r"[0-9]+(\.[0-9]+)?", words[0].get("font-size", ""))
            centred.append((float(size[0]) if size else 0, text))
    if centred:
        typed.setdefault("title", max(centred, key=lambda sized: sized[0])[1])
    return typed
