"""Parsing XML from anywhere: nothing outside the file is opened, and nesting and entities are bounded."""

import re
from html.entities import html5
from typing import NamedTuple
from unicodedata import normalize

from lxml import etree

from modulo7.errors import ReadError
from modulo7.limits import MAX_XML_ELEMENTS
from modulo7.plugins.readers.text import decode

Element = etree._Element

_OPENING = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:!DOCTYPE\s+)?(?:[\w.-]+:)?([A-Za-z_][\w.-]*)", re.DOTALL)
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(#?\w{1,40};)?", re.DOTALL)
# Tags and values in ASCII, which would outvote the few words that show the encoding.
_PLAIN_MARKUP = re.compile(rb"(?:</?[A-Za-z][\s!-;=?-~]*+>(?:[\s!-;=-~]*+(?=<))?)++")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_PAST_A_LIMIT = re.compile("depth|amplification|entity reference loop", re.IGNORECASE)


class Document(NamedTuple):
    """A tree whose tags have no namespaces, and what was wrong if it was only partly recovered."""

    root: Element
    damage: str | None


def root_name(head: bytes) -> str:
    """Name the root element from a file's first bytes, however broken the rest; "" if there is none."""
    # Without its zero bytes, markup in UTF-16 or UTF-32 is ASCII.
    names = (found[1] for found in _OPENING.finditer(head.replace(b"\0", b"")) if found[1])
    return next(names, b"").decode()


def parse_xml(data: bytes) -> Document:
    """Parse a file, or as much of a broken one as can be recovered."""
    _check_size(data)
    if (document := _parse_whole(data)) is None:
        # In UTF-16 there is no ASCII markup to look for.
        text = decode(data, None if b"\0" in data else _PLAIN_MARKUP.sub(b"\n", data))
        document = _parse_whole(text.encode(errors="replace")) or _recover(text)
    root, damage = document
    if root.tag.startswith("{"):
        for element in root.iter("{*}*"):
            element.tag = element.tag.rpartition("}")[2].rpartition(":")[2] or "unnamed"
    return Document(root, damage)


def text_of(element: Element | None) -> str:
    """Return the text in an element on one line; "" if there is no element."""
    if element is None:
        return ""
    return normalize("NFC", " ".join("".join(map(str, element.itertext())).split()))


def _parse_whole(data: bytes) -> Document | None:
    try:
        return Document(etree.fromstring(data, _parser(recover=False)), None)
    except etree.XMLSyntaxError:
        return None


def _check_size(data: bytes) -> None:
    """Count elements before parsing, since the tree of a tiny one takes 30 times its bytes."""
    if len(data) > 3 * MAX_XML_ELEMENTS:
        markup = data.replace(b"\0", b"")
        if markup.count(b"<") - markup.count(b"</") > MAX_XML_ELEMENTS:
            raise ReadError(f"the XML has more than the limit of {MAX_XML_ELEMENTS:,} elements")


def _parser(*, recover: bool) -> etree.XMLParser:
    # The declared encoding is overridden, because saving a file in another one leaves it stale.
    return etree.XMLParser(
        encoding="utf-8",
        recover=recover,
        resolve_entities="internal",  # type: ignore[arg-type]
        load_dtd=False,
        no_network=True,
        huge_tree=False,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )


def _escape(found: re.Match[str]) -> str:
    """Mend a bare ampersand or an entity that only HTML knows."""
    if found[0] == "&":
        return "&amp;"
    return "".join(f"&#{ord(character)};" for character in html5.get(found[1], "")) or found[0]


def _recover(text: str) -> Document:
    parser = _parser(recover=True)
    mended = _AMPERSAND.sub(_escape, _CONTROLS.sub("", text)).lstrip("\ufeff \t\r\n")
    if not mended.startswith("<"):
        # A mail header or a title may stand above the declaration.
        mended = mended[max(mended.find("<?xml"), 0) :]
    try:
        root = etree.fromstring(mended.encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        root = None
    faults = [fault for fault in parser.error_log if fault.level_name == "FATAL"]
    if any(_PAST_A_LIMIT.search(fault.message) for fault in faults):
        raise ReadError("the XML nests its elements or entities past the limit")
    if root is None:
        raise ReadError("the file is not XML" if mended else "the file is empty")
    if not faults:
        return Document(root, None)
    cause = f"line {faults[0].line}: {faults[0].message.strip()}"
    return Document(root, f"the XML is broken or cut short ({cause})")
