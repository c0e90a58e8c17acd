"""The built-in features."""

from modulo7.plugins.features import criteria, facts, histograms, jsymbolic, keys, statistics, timing

PLUGINS = [
    *facts.FEATURES,
    *keys.FEATURES,
    *timing.FEATURES,
    *criteria.FEATURES,
    *statistics.FEATURES,
    *jsymbolic.FEATURES,
    *histograms.FEATURES,
]
