"""Ragas as documents and as hits."""

from collections import Counter
from itertools import groupby
from typing import Any

from modulo7.music.raga import Phrase, sargam, swara_name
from modulo7.music.raga_names import name_key
from modulo7.raga_schema import DEGREES, MOVEMENTS, NAME_KEYS, NOTE_MASK, note_mask, phrase_words
from modulo7.ragas.repertoire import Repertoire
from modulo7.search.results import Hit

Json = dict[str, Any]

# In a raga known only from compositions, a rarer swara is taken for a slip or an ornament.
_LEAST_SHARE = 0.01


def note_set(repertoire: Repertoire) -> Phrase:
    """Return a raga's swaras, from 0 to 11: the catalogue's, or else those that its compositions use."""
    if phrases := repertoire.raga.phrases:
        return tuple(sorted({swara % 12 for phrase in phrases for swara in phrase}))
    counts = Counter(swara % 12 for composition in repertoire.compositions for swara in composition.swaras)
    return tuple(sorted(swara for swara, count in counts.items() if count >= _LEAST_SHARE * counts.total()))


def description(repertoire: Repertoire) -> Json:
    """Return what is known of a raga, as people read it."""
    raga, notes = repertoire.raga, note_set(repertoire)
    facts = {
        "id": f"raga:{raga.name}",
        "title": raga.name,
        "aliases": list(raga.aliases),
        "thaat": raga.thaat,
        "notes": sargam(notes),
        "note_count": len(notes),
        "vadi": None if raga.vadi is None else swara_name(raga.vadi),
        "samvadi": None if raga.samvadi is None else swara_name(raga.samvadi),
        "jati": raga.jati,
        "prahar": list(raga.prahar),
        "aroha": sargam(raga.aroha),
        "avaroha": sargam(raga.avaroha),
        "pakad": list(map(sargam, raga.pakad)),
        "compositions": len(repertoire.compositions),
        "catalogued": bool(raga.phrases),
    }
    return {name: value for name, value in facts.items() if value not in (None, "", [])}


def _words(phrases: tuple[Phrase, ...]) -> list[str]:
    """Each phrase is there without its repeated notes too, so that "G m d P" finds "G m d d P"."""
    plain = (tuple(swara for swara, _ in groupby(phrase)) for phrase in phrases)
    forms = filter(None, dict.fromkeys((*phrases, *plain)))
    return [phrase_words(form, octaves=octaves) for form in forms for octaves in (False, True)]


def document(repertoire: Repertoire) -> Json:
    """Return a raga as the index holds it."""
    raga, notes = repertoire.raga, note_set(repertoire)
    degrees = {"notes": notes, "vadi": raga.vadi, "samvadi": raga.samvadi}
    movements = {
        "aroha": (raga.aroha,),
        "avaroha": (raga.avaroha,),
        "pakad": raga.pakad,
        "phrase": (*raga.phrases, *(composition.swaras for composition in repertoire.compositions)),
    }
    return {
        **description(repertoire),
        NAME_KEYS.path: name_key(raga.name),
        NOTE_MASK.path: note_mask(notes),
        **{DEGREES[name].path: value for name, value in degrees.items()},
        **{MOVEMENTS[name].path: _words(phrases) for name, phrases in movements.items()},
    }


def raga_hit(facts: Json, score: float | None = None) -> Hit:
    """Return a raga's description as a hit."""
    fields = {name: value for name, value in facts.items() if name not in ("id", "title")}
    return Hit(facts["id"], facts["title"], "", score, fields)
