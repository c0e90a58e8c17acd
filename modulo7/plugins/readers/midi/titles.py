"""Telling a title from the other things that sequencers put in the first track's name."""

import re

_PLACEHOLDERS = """
    untitled unnamed unknown unbenannt none noname no name title sans titre default new my song score sequence
    seq track trk spur piste pista traccia staff part channel ch chan pattern midi smf file out format type
    tempo conductor control master meta system setup reset map marker markers time signature global gm gs xg
    sysex soft karaoke words lyric lyrics text instrument inst general winjammer demo
    无标题 未命名 無題 音轨 トラック
"""
_PARTS = """
    melody vocal vocals voice lead solo chord chords harmony accompaniment rhythm backing main left
    right hand lh rh upper lower treble soprano alto tenor baritone bass choir aahs oohs piano
    pianoforte pno klavier grand acoustic electric bright keyboard keys harpsichord clavinet celesta
    organ church accordion harmonica guitar nylon steel clean overdriven distortion fretless banjo
    mandolin ukulele lute harp violin violino viola cello violoncello contrabass double fiddle string
    strings ensemble orchestra flute piccolo recorder oboe clarinet bassoon sax saxophone trumpet
    trombone tuba french english horn brass synth pad drum drums kit percussion timpani marimba
    vibraphone xylophone glockenspiel i ii iii iv 钢琴 ピアノ
"""
_GENERIC = frozenset((_PLACEHOLDERS + _PARTS).split())
# Names made only of these are titles, such as "My Time" or "No Control".
_EVERYDAY = "no my new out time control soft main left right hand bright clean steel double french english i"
_WEAK = frozenset(_EVERYDAY.split())
_WORD = re.compile(r"[^\W\d_]+")
_FILE_NAME = re.compile(r"\.(midi?|kar|rmi|smf)$", re.IGNORECASE)
_HANDS = (["left", "hand"], ["right", "hand"])


def is_title(name: str) -> bool:
    """Whether a name says more than an instrument, a placeholder such as "Track 1", or a file's name."""
    words = _WORD.findall(name.casefold())
    if not words:
        return name.isdigit() and len(name) > 2 and not name.startswith("0")
    is_generic = _GENERIC.issuperset(words) and (words in _HANDS or not _WEAK.issuperset(words))
    return not is_generic and not _FILE_NAME.search(name)
