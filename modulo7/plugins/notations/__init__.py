"""The built-in notations."""

from modulo7.plugins.contracts import Notation
from modulo7.plugins.notations import fragments, intervals, midi, note_names, pae, parsons, rhythm, scales
from modulo7.plugins.notations.guarded import GuardedNotation
from modulo7.plugins.notations.sargam import tune as sargam

PLUGINS = [
    GuardedNotation("notes", "C4 D4 E4 C4", note_names.parse, note_names.claims),
    GuardedNotation("midi", "60 62 64 60", midi.parse, midi.claims),
    GuardedNotation("intervals", "+2 +2 -4", intervals.parse, intervals.claims),
    GuardedNotation("abc", "[K:G] GA B2 G2", fragments.parse_abc, fragments.claims_abc),
    GuardedNotation("kern", "4c 8d 8e 2c", fragments.parse_kern, fragments.claims_kern),
    GuardedNotation("pae", "'4C8DE/2C", pae.parse, pae.claims),
    Notation("degrees", "1 2 b3 5, 1", scales.parse_degrees),
    Notation("solfege", "do re mi do", scales.parse_solfege),
    GuardedNotation(sargam.NAME, "S R G m P", sargam.parse, sargam.claims),
    GuardedNotation("parsons", "*UUD", parsons.parse, parsons.claims),
    GuardedNotation("rhythm", "1 1/2 1/2 2", rhythm.parse, rhythm.claims),
]
