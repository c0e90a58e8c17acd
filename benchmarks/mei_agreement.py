"""Compare the notes our MEI reader finds with those verovio plays.

Run `python -m benchmarks.mei_agreement [FOLDER]`. A piece agrees if both find the same sounding
pitches at the same onsets, with ties merged.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.data import DATA
from modulo7 import read

# In a process of its own, since verovio can abort. Ornaments and repeats are not played by either side.
_PLAY = """
import base64, io, json, sys
import mido, verovio
from lxml import etree
tree = etree.parse(sys.argv[1])
etree.strip_elements(tree, *("{*}" + tag for tag in ("trill", "mordent", "turn", "arpeg", "expansion")))
etree.strip_tags(tree, "{*}bTrem")
etree.strip_attributes(tree, "dur.ges", "dur.ppq", "stem.mod", "left", "right")
for grace in tree.xpath("//*[@grace]"):
    grace.getparent().remove(grace)
verovio.enableLog(verovio.LOG_OFF)
toolkit = verovio.toolkit()
toolkit.setOptions({"breaks": "none"})
toolkit.loadData(etree.tostring(tree, encoding="unicode"))
midi = mido.MidiFile(file=io.BytesIO(base64.b64decode(toolkit.renderToMIDI())))
notes = []
for track in midi.tracks:
    time = 0
    for message in track:
        time += message.time
        if message.type == "note_on" and message.velocity:
            notes.append((time / midi.ticks_per_beat, message.note))
print(json.dumps(notes))
"""
Notes = Counter[tuple[float, int]]


def our_notes(path: Path) -> Notes:
    notes = read(path)[0].notes
    return Counter(zip(notes.onsets.round(1).tolist(), notes.pitches.tolist(), strict=True))


def compare(path: Path) -> str:
    """Say how a piece compares, and print how it differs if it does."""
    ours = our_notes(path)
    played = subprocess.run([sys.executable, "-c", _PLAY, path], capture_output=True, check=False)
    if played.returncode:
        print(f"{path.name}: verovio fails")
        return "verovio fails"
    theirs = Counter((round(onset, 1), pitch) for onset, pitch in json.loads(played.stdout))
    if ours == theirs:
        return "same pitches and onsets"
    extra, missing = sorted((ours - theirs).elements()), sorted((theirs - ours).elements())
    if Counter(pitch for _, pitch in extra) == Counter(pitch for _, pitch in missing):
        kind = "same pitches, other onsets"
    elif len(extra) == len(missing) and all(
        a[0] == b[0] and abs(a[1] - b[1]) <= 1 for a, b in zip(extra, missing, strict=True)
    ):
        kind = "same but for accidentals"
    else:
        kind = "other notes"
    print(f"{path.name}: {kind}: {len(extra)} ours {extra[:3]}, {len(missing)} verovio's {missing[:3]}")
    return kind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DATA / "mei-samples")
    print(dict(Counter(map(compare, sorted(parser.parse_args().folder.rglob("*.mei"))))))


if __name__ == "__main__":
    main()
