"""The built-in notations."""

from modulo7.plugins.contracts import Notation
from modulo7.plugins.notations import note_names

PLUGINS = [Notation("notes", "C4 D4 E4 C4", note_names.parse)]
