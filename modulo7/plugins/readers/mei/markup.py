"""Reducing an edition to one plain text: a reading is chosen among variants, and copies are written out."""

from copy import deepcopy

from lxml import etree

from modulo7.errors import ReadError
from modulo7.limits import MAX_NOTES
from modulo7.plugins.readers.xml_tree import Element

ID = "{http://www.w3.org/XML/1998/namespace}id"
_PREFERRED = ("lem", "corr", "reg", "expan")
_WRAPPERS = ("app", "choice", "subst", "rdg", "rdgGrp", "sic", "orig", "abbr", "add", "supplied", "unclear")
_COPIED = ("measure", "staff", "layer", "beam", "tuplet", "bTrem", "fTrem", "chord", "note", "rest", "space")
_MAX_NESTING = 100


def target(element: Element, attribute: str) -> str:
    """Return the id that an attribute points to. It is only ever looked up within the file."""
    return element.get(attribute, "").strip().removeprefix("#")


def resolve(root: Element) -> None:
    """Rewrite a tree so that it has no editorial markup and no empty copies."""
    # Taken first, since one reading may copy from another that is about to go.
    by_id = {element.get(ID, ""): element for element in root.iter(*_COPIED) if element.get(ID)}
    for fork in list(root.iter("app", "choice", "rdgGrp")):
        chosen = min(fork, key=lambda reading: reading.tag not in _PREFERRED, default=None)
        fork[:] = [] if chosen is None else [chosen]
    for restored in root.iterfind(".//restore/del"):
        restored.tag = "add"
    etree.strip_elements(root, "del", "annot", "incip", "oStaff", "oLayer", with_tail=False)
    etree.strip_tags(root, *_PREFERRED, *_WRAPPERS, "damage", "restore", "ossia")
    _Copier(by_id).fill_all(root, 0)


class _Copier:
    def __init__(self, by_id: dict[str, Element]) -> None:
        self._by_id = by_id
        self._seen: set[Element] = set()
        self._copied = 0

    def fill_all(self, parent: Element, depth: int) -> None:
        if depth > _MAX_NESTING:
            raise ReadError(f"copies are nested past the limit of {_MAX_NESTING}")
        for element in [e for e in parent.iter(*_COPIED) if e.get("copyof") or e.get("sameas")]:
            source = self._by_id.get(target(element, "copyof") or target(element, "sameas"))
            if source is not None and element not in self._seen:
                self._seen.add(element)
                self.fill_all(source, depth + 1)
                self._fill(element, source)

    def _fill(self, element: Element, source: Element) -> None:
        element.attrib.pop("copyof", "")
        for name, value in source.items():
            if name not in (ID, "sameas") and name not in element.attrib:
                element.set(name, value)
        if len(element):
            return
        copy = deepcopy(source)
        inside = list(copy.iterdescendants())
        self._copied += len(inside)
        if self._copied > MAX_NOTES:
            raise ReadError(f"copies add more than the limit of {MAX_NOTES:,} elements")
        # Ties and tuplets within a copy must point at the copy's own notes.
        renamed = {old: f"{old[:64]}/{self._copied}" for each in inside if (old := each.get(ID))}
        for each in inside:
            for name in (ID, "startid", "endid"):
                if new := renamed.get(target(each, name)):
                    each.set(name, new)
        self._seen.update(inside)
        element.extend(list(copy))
