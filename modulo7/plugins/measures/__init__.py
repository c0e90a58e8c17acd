"""The built-in measures."""

from modulo7.plugins.measures import histograms, lyrics, melody, sequences

PLUGINS = [
    melody.MEASURE,
    melody.VECTOR,
    *sequences.MEASURES,
    *histograms.MEASURES,
    lyrics.MEASURE,
    lyrics.WORDS,
]
