"""How much smaller than their MIDI files is the archive of the ASAP performances, and is it intact?"""

import lzma
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import DATA
from modulo7 import Library, read
from modulo7.music.packing import pack


def main() -> None:
    files = [path for path in sorted((DATA / "asap").rglob("*.mid")) if "midi_score" not in path.name]
    contents = b"".join(path.read_bytes() for path in files)
    with Library(db="benchmark_archive") as library, TemporaryDirectory() as folder:
        archive = Path(folder, "songs.avro")
        library.index(files)
        library.export(archive)
        library.drop()
        size, songs = archive.stat().st_size, read(archive)
    intact = sum(pack(song) == pack(read(song.path)[0]) for song in songs)
    print(f"{intact} of {len(files)} songs intact; {len(contents):,} bytes of MIDI, {size:,} of archive")
    print(f"{len(contents) / size:.2f} times smaller; xz: {len(contents) / len(lzma.compress(contents)):.2f}")


if __name__ == "__main__":
    main()
