"""Cross-validate the key finder beside Krumhansl-Kessler, and time both. Needs lightgbm."""

import time
from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.fitting.key import examples_of, fit
from benchmarks.keyed_songs import FITTING_ONLY, FOLDS, TONIC_ONLY, Keyed, folds_of, keyed_songs
from modulo7.music import Key, KeySignature
from modulo7.music.tonality import find_key, krumhansl_key
from modulo7.music.tonality.finding import third_of
from modulo7.music.tonality.krumhansl import THIRDS, krumhansl_fits
from modulo7.music.tonality.model import Model


def verdicts(keyed: Keyed, model: Model) -> dict[str, list[bool]]:
    """Say for each question whether we, and then Krumhansl-Kessler, answer it rightly."""
    collection, song, truth, _ = keyed
    notes = replace(song, key_signatures=())
    found = [find_key(notes, model).key, krumhansl_key(notes)]
    barless = [find_key(replace(notes, bars=None), model).key, found[1]]
    results = {
        "tonic": [key.pitch_class == truth.pitch_class for key in found],
        "tonic, no bars": [key.pitch_class == truth.pitch_class for key in barless],
    }
    if collection in TONIC_ONLY:
        return results
    results["tonic and third"] = [
        key.pitch_class == truth.pitch_class and third_of(key.mode) == third_of(truth.mode) for key in found
    ]
    results["tonic and mode"] = [key in truth.enharmonics() for key in found]
    signed = replace(song, key_signatures=(KeySignature(0, truth.signature),))
    fits = krumhansl_fits(song)
    relatives = [Key.from_signature(truth.signature, mode) for mode in THIRDS]
    peer = max(relatives, key=lambda key: fits[third_of(key.mode), key.pitch_class])
    results["third, from signature"] = [
        third_of(key.mode) == third_of(truth.mode) for key in (find_key(signed, model).key, peer)
    ]
    return results


def groups_of(keyed: Keyed) -> list[str]:
    """Name the rows of the table that count a song."""
    names = [keyed.collection]
    if keyed.collection in ("Meertens", "O'Neill's"):
        if keyed.key.mode not in THIRDS:
            names.append(f"{keyed.collection}, modal")
        if keyed.song.notes.pitches[-1] % 12 != keyed.key.pitch_class:
            names.append(f"{keyed.collection}, ending off the tonic")
    return names


def print_accuracy(songs: list[Keyed]) -> None:
    examples, folds = examples_of(songs), folds_of(songs)
    table = defaultdict(lambda: defaultdict(list))
    for fold in range(FOLDS):
        model = fit(examples.where(folds[examples.songs] != fold))
        for keyed in (songs[place] for place in np.flatnonzero(folds == fold)):
            if keyed.collection not in FITTING_ONLY:
                for question, verdict in verdicts(keyed, model).items():
                    for group in groups_of(keyed):
                        table[group][question].append(verdict)
    print("Percent right on held-out songs (Krumhansl-Kessler in brackets)")
    for group, questions in sorted(table.items()):
        cells = ("{}: {:.1f} ({:.1f})".format(q, *100 * np.mean(v, axis=0)) for q, v in questions.items())
        print(f"{group}, {len(questions['tonic'])} songs", *cells, sep=" | ")


def print_speed(songs: list[Keyed]) -> None:
    for collection in ("O'Neill's", "ASAP"):
        sample = [keyed.song for keyed in songs if keyed.collection == collection]
        print(f"{collection}, {np.mean([len(song.notes) for song in sample]):.0f} notes on average:")
        for finder in (find_key, krumhansl_key):
            finder(sample[0])
            started = time.process_time()
            for song in sample:
                finder(song)
            print(f"  {finder.__name__}: {1000 * (time.process_time() - started) / len(sample):.3f} ms")


if __name__ == "__main__":
    labelled = list(keyed_songs())
    print_accuracy(labelled)
    print_speed(labelled)
