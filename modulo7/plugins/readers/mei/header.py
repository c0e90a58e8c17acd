"""The title, composer and other facts at the head of an MEI file."""

from collections.abc import Iterator
from typing import Any

from modulo7.plugins.readers.xml_tree import Element, text_of

_ROLES = {"creator": "composer", "poet": "lyricist", "author": "lyricist"} | {
    role: role for role in ("composer", "lyricist", "librettist", "arranger", "editor", "encoder")
}
_WORKS = ("meiHead/fileDesc/titleStmt", "meiHead/workList/work", "meiHead/workDesc/work/titleStmt")


def describe(work: Element, movements: list[Element]) -> Iterator[dict[str, Any]]:
    """Yield the title, composer and metadata of each movement, as fields of a song."""
    facts: dict[str, str] = {}
    for statement in (found for path in _WORKS if (found := work.find(path)) is not None):
        facts = _titles(statement) | _people(statement) | facts
    if rights := text_of(work.find("meiHead/fileDesc/pubStmt/availability")):
        facts["rights"] = rights
    title, composer = facts.pop("title", ""), facts.pop("composer", None)
    for number, movement in enumerate(movements, 1):
        label = movement.get("label", "").strip() or text_of(movement.find("label"))
        if len(movements) > 1:
            name = ": ".join(filter(None, (title, label or (title and f"No. {number}"))))
        else:
            name = title or label
        metadata = facts | ({"movement": label} if label else {})
        yield {"title": name, "composer": composer, "metadata": metadata}


def _titles(statement: Element) -> dict[str, str]:
    titles = sorted(statement.findall("title"), key=lambda title: title.get("type", "main") != "main")
    texts = []
    for title in titles:
        parts = title.findall("titlePart")
        for part in parts:
            title.remove(part)
        texts += [text_of(title), *map(text_of, parts)]
    texts = list(filter(None, texts))
    return {
        name: text
        for name, text in (("title", "".join(texts[:1])), ("subtitle", "; ".join(texts[1:])))
        if text
    }


def _people(statement: Element) -> dict[str, str]:
    names: dict[str, dict[str, None]] = {}
    for element in [*statement, *statement.iterfind("respStmt/*")]:
        role = _ROLES.get(element.get("role", "").lower()) or _ROLES.get(element.tag)
        for person in element.findall("persName") or [element]:
            if role and (name := " ".join(" ".join(map(str, person.itertext())).split())):
                names.setdefault(role, {})[name] = None
    return {role: "; ".join(people) for role, people in names.items()}
