"""The rhythmic cycles of Hindustani music, under their many spellings."""

import re
import unicodedata

# Each tala's beats, and its other names.
_TALAS = {
    "Teentaal": (16, "trital तीनताल त्रिताल"),
    "Ektaal": (12, "एकताल"),
    "Jhaptaal": (10, "झपताल"),
    "Rupak": (7, "रूपक"),
    "Dadra": (6, "दादरा"),
    "Keherwa": (8, "kaharwa kaherwa kehrwa keharwa kahrwa कहरवा"),
    "Chautaal": (12, "chowtal chartal चौताल"),
    "Ada Chautaal": (14, "adachowtal arachautal आड़ाचौताल"),
    "Dhamar": (14, "धमार"),
    "Deepchandi": (14, "दीपचंदी"),
    "Jhoomra": (14, "झूमरा"),
    "Tilwada": (16, "tilwara तिलवाड़ा"),
    "Sooltaal": (10, "सूलताल"),
    "Tevra": (7, "teora tivra तेवरा"),
    "Addha": (16, "sitarkhani"),
}
_SOUNDS = {"ee": "i", "oo": "u", "ou": "au", "w": "v"}


def _sound(name: str) -> str:
    letters = re.sub(r"[\W\d_]", "", unicodedata.normalize("NFKD", re.sub(r"\(.*", "", name).casefold()))
    even = re.sub(r"(.)\1+", r"\1", re.sub("|".join(_SOUNDS), lambda found: _SOUNDS[found[0]], letters))
    return re.sub("^tala?|tala?m?$", "", even)


_BY_SOUND = {_sound(other): name for name, (_, others) in _TALAS.items() for other in (name, *others.split())}


def canonical_tala(name: str) -> str:
    """Return a tala's usual spelling, such as "Teentaal" for "tintal" or "Trital", or else the name."""
    return _BY_SOUND.get(_sound(name), " ".join(name.split()))


def beats_of(tala: str) -> int:
    """Return the beats in a tala's cycle, or 0 if it is not known."""
    return _TALAS.get(canonical_tala(tala), (0,))[0]
