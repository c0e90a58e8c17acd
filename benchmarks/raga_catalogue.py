"""How far the raga catalogue agrees with two published tables, and how far those agree with each other.

Run: python -m benchmarks.raga_catalogue
"""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any

from benchmarks.data import DATA
from modulo7.music.raga import SWARAS, sargam
from modulo7.music.raga_catalogue import catalogue
from modulo7.music.raga_names import name_key

Table = dict[str, dict[str, Any]]

ATTRIBUTES = ("thaat", "notes", "aroha", "avaroha", "vadi", "samvadi", "jati", "prahar")
_SIZES = {"a": "audav", "sh": "shadav", "sa": "sampurna"}


def _set(*texts: Iterable[str]) -> str:
    """Ascents and descents are compared as sets of swaras, since no two books write the same turns."""
    letters = {letter for text in texts for letter in "".join(text).replace("s", "S").replace("p", "P")}
    return "".join(swara for swara in SWARAS if swara in letters)


def _facts(thaat: str, up: Iterable[str], down: Iterable[str], vadi: str, samvadi: str) -> dict[str, Any]:
    known = {name_key(raga.thaat): raga.thaat for raga in catalogue() if raga.thaat}
    notes = {"notes": _set(up, down), "aroha": _set(up, "S"), "avaroha": _set(down, "S")}
    return notes | {"thaat": known.get(name_key(thaat)), "vadi": _set(vadi), "samvadi": _set(samvadi)}


def _ours() -> Table:
    return {
        name_key(raga.name): _facts(
            raga.thaat or "", *map(sargam, (raga.aroha, raga.avaroha, [raga.vadi or 0], [raga.samvadi or 0]))
        )
        | {"name": raga.name, "jati": raga.jati, "prahar": next(iter(raga.prahar), None)}
        for raga in catalogue()
    }


def _prahar(time: str) -> int | None:
    if not (hours := re.search(r"(\d+)-\d+", time)):
        return None
    start = int(hours[1]) % 12
    late = "afternoon|evening|sunset" + ("|night" if start >= 6 else "")
    return (start + 12 * bool(re.search(late, time.lower())) - 6) % 24 // 3 + 1


def _ragadb() -> Table:
    table: Table = {}
    with (DATA / "ragas" / "ragadb.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            sizes = [_SIZES[size] for size in re.findall(r"(?:^|-)(a|sh|sa)", row["JATI"].lower())]
            facts = _facts(*(row[name] for name in ("THAAT", "AAROHA", "AVAROHA", "VADI", "SAMVADI")))
            facts |= {"jati": "-".join((sizes * 2)[:2]), "prahar": _prahar(row["TIME"])}
            table.setdefault(name_key(row["RAGA"]), facts)
    return table


def _tanarang() -> Table:
    """Its prahars are left out: this copy gives "day" to most ragas of the night."""
    rows = json.loads((DATA / "ragas" / "tanarang.json").read_text(encoding="utf-8")).values()
    columns = ("thaat", "aaroha", "avaroha", "vaadi", "samvaadi")
    return {
        name_key(re.sub(r"\(.*", "", row["name"])): _facts(*(row[name] for name in columns))
        for row in rows
        if "Bhairavi Ang" not in row["name"]
    }


def _agreement(first: Table, second: Table, attribute: str) -> str:
    pairs = [(first[key].get(attribute), second[key].get(attribute)) for key in first.keys() & second.keys()]
    same = [one == other for one, other in pairs if one and other]
    return f"{sum(same)}/{len(same)} {sum(same) / len(same):.0%}" if same else "-"


def main() -> None:
    """Print the disagreements, marking with ! those where both tables agree, then the agreement."""
    ours, ragadb, tanarang = _ours(), _ragadb(), _tanarang()
    for attribute in ATTRIBUTES:
        for key, facts in ours.items():
            own, one, other = (
                table.get(key, {}).get(attribute) or None for table in (ours, ragadb, tanarang)
            )
            if {one, other} - {own, None}:
                mark = "!" if one == other else " "
                print(f"{mark} {attribute:8}{facts['name']:22} ours {own}, ragaDB {one}, Tanarang {other}")
    unchecked = sorted(ours[key]["name"] for key in ours.keys() - ragadb.keys() - tanarang.keys())
    print(f"\n{len(ours)} ragas; in neither table: {', '.join(unchecked)}")
    print(f"{'':8}{'ours, ragaDB':>18}{'ours, Tanarang':>18}{'ragaDB, Tanarang':>18}")
    for attribute in ATTRIBUTES:
        pairs = ((ours, ragadb), (ours, tanarang), (ragadb, tanarang))
        print(f"{attribute:8}" + "".join(f"{_agreement(*pair, attribute):>18}" for pair in pairs))


if __name__ == "__main__":
    main()
