"""The built-in features."""

from modulo7.plugins.features import criteria, facts, histograms, jsymbolic, statistics, timing

PLUGINS = [
    *facts.FEATURES,
    *timing.FEATURES,
    *criteria.FEATURES,
    *statistics.FEATURES,
    *jsymbolic.FEATURES,
    *histograms.FEATURES,
]
