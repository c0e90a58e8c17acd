"""The song model and pure music theory."""

from modulo7.music.key import Key
from modulo7.music.song import Bars, KeySignature, Metre, Song, Tempo
from modulo7.music.voice import Voice

__all__ = ["Bars", "Key", "KeySignature", "Metre", "Song", "Tempo", "Voice"]
