"""The language of a song's lyrics."""

import re
from collections import Counter

from modulo7.music import Song
from modulo7.plugins.features.declare import Features
from modulo7.plugins.features.language_model import identifier

FEATURES = Features()

_MOST_CHARACTERS = 20_000
# A few words settle most songs. Each step is a number of characters, and the probability that it must reach.
_STEPS = ((120, 0.95), (1_000, 0.5))
# Counted in UTF-8, where a Chinese character weighs about what it says.
_FEWEST_BYTES = 30
_PUNCTUATION = re.compile(r"[\d!-&(-@\[-`{-~¡¿«»“”„…–—।॥、。，！？]+")
_VOCABLE = re.compile(
    r"do|re|ré|mi|fa|sol?|la|[st]i|ut|sa|ri|ga|ma|pa|dha|ni|सा|रे|ग|म|प|ध|नि|नी|[啦ラら]+"
    r"|(?:[dlnt]r?a+h?|doo|[bd]um|sha|oo+h*|[aou]+h+|h*mm+|yeah|hey|who?a)+"
)
_MOST_VOCABLES = 0.7
# Varieties that the model tells apart and ISO 639-1 does not.
_VARIETIES = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "grc": "el", "hbo": "he", "pcm": "en"}
_VARIETIES |= {"vec": "it", "lij": "it", "ext": "es", "uzs": "uz", "sdh": "ku", "ltg": "lv"}
_ISO_639_1 = frozenset(
    re.findall(
        r"\w\w",
        """aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv
        dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig
        ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh
        mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru
        rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug
        uk ur uz ve vi vo wa wo xh yi yo za zh zu""",
    )
)


def _sample(words: list[str], characters: int) -> str:
    """Take words from all over a text, or nothing if they are mostly vocables."""
    words = words[:: sum(map(len, words)) // characters + 1]
    # Many vocables are also words, so they count unless there is little else.
    if sum(bool(_VOCABLE.fullmatch(word[:20])) for word in words) > _MOST_VOCABLES * len(words):
        return ""
    return " ".join(words)[: 2 * characters]


def identify_language(text: str) -> str | None:
    """Return a text's ISO 639-1 code, or None if it is too short or unclear to tell."""
    # Each word counts once, so that a refrain weighs no more than a verse.
    distinct = " ".join(dict.fromkeys(text[:_MOST_CHARACTERS].lower().split()))
    words = list(dict.fromkeys(_PUNCTUATION.sub(" ", distinct).split()))
    for characters, least in _STEPS:
        sample = _sample(words, characters)
        if len(sample.encode(errors="replace")) < _FEWEST_BYTES:
            continue
        chances: Counter[str] = Counter()
        for label, chance in identifier().rank(f" {sample} ")[:5]:
            chances[_VARIETIES.get(label, label)] += chance
        code, chance = chances.most_common(1)[0]
        if chance >= least and code in _ISO_639_1:
            return code
    return None


@FEATURES.of_song("keyword")
def language(song: Song) -> str | None:
    """The language of the lyrics, as an ISO 639-1 code such as en."""
    stated = re.split("[-_]", song.metadata.get("language", "").strip().lower())[0]
    if stated in _ISO_639_1:
        return stated
    return identify_language(song.lyrics) if song.lyrics else None
