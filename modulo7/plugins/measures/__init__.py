"""The built-in measures."""

from modulo7.plugins.measures import histograms, melody

PLUGINS = [melody.MEASURE, *histograms.MEASURES]
