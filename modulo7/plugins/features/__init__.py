"""The built-in features."""

from modulo7.plugins.features import criteria, facts, histograms, statistics

PLUGINS = [*facts.FEATURES, *criteria.FEATURES, *statistics.FEATURES, *histograms.FEATURES]
