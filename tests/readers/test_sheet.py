import io
import json
import sys
import zipfile
from functools import cache

import numpy as np
import psutil
import pytest
from PIL import Image, ImageDraw

from benchmarks.engraving import by_verovio, on_paper, scanned
from modulo7 import extras, limits, read
from modulo7.errors import ReadError
from modulo7.exporting.musicxml import to_musicxml
from modulo7.plugins.readers.sheet import book, claims, pages
from modulo7.plugins.readers.sheet.staves import find_staves
from modulo7.plugins.reading import read_file

JINGLE_BELLS = """X:1
T:Jingle Bells
M:4/4
L:1/4
K:G
"G"B B B2 | B B B2 | B d G>A | B4 | "C"c c c>c | "G"c B B B/B/ |
w:Jin-gle bells, jin-gle bells, jin-gle all the way! Oh what fun it is to ride in a
"A7"B A A B | "D7"A2 d2 |
w:one horse o-pen sleigh, hey!
"G"B B B2 | B B B2 | B d G>A | B4 | "C"c c c>c | "G"c B B B/B/ | "D7"d d c A | "G"G4 |]
w:Jin-gle bells, jin-gle bells, jin-gle all the way! Oh what fun it is to ride in a one horse o-pen sleigh!
"""
WALTZ = """X:1
T:Waltz
M:3/4
L:1/4
K:F
F A c | B2 G | A =B c | d2 z | c B A | G2 E | F G A | B2 d | c A F | G E C | D E G | F3 |]
"""
PIANO = """!!!OTL: Piano
**kern\t**kern
*clefF4\t*clefG2
*M2/4\t*M2/4
""" + "=\t=\n4C\t4e\n4G\t4g\n" * 6 + "==\t==\n*-\t*-\n"  # fmt: skip


@cache
def engraved(score, dpi=150):
    page = by_verovio(score, dpi)
    return page.crop((0, 0, page.width, page.getbbox()[3] + dpi // 5))


def grey(score=JINGLE_BELLS, dpi=150):
    return on_paper(engraved(score, dpi))


def text_page():
    page = Image.new("L", (900, 700), 255)
    words = "Programme notes, with nothing here to play or to sing. " * 2
    ImageDraw.Draw(page).multiline_text((40, 40), "\n".join([words] * 28), font_size=16)
    return page


def saved(path, first, *others, **options):
    first.save(path, **options, **({"save_all": True, "append_images": others} if others else {}))
    return path


def pitches(song):
    return song.notes.pitches.tolist()


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheet") / "tunes.abc"
    path.write_text(f"{JINGLE_BELLS}\n{WALTZ}")
    return read(path)


@pytest.fixture(autouse=True)
def _no_audiveris(monkeypatch, tmp_path):
    monkeypatch.delenv("MODULO7_AUDIVERIS", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))


def test_a_lead_sheet_gives_its_melody(tmp_path, truth):
    (song,) = read(saved(tmp_path / "Jingle Bells.png", engraved(JINGLE_BELLS)))
    assert pitches(song) == pitches(truth[0])
    assert song.notes.durations.tolist() == truth[0].notes.durations.tolist()
    assert (song.title, song.source, song.time_signature) == ("Jingle Bells", "sheet", "4/4")
    assert 0.8 < song.confidence <= 1


def turned_by_exif(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    grey().rotate(90, expand=True).save(path, exif=exif, quality=90)


def bowed(path):
    page = np.asarray(grey())
    drops = 70 * np.sin(np.linspace(0, np.pi, page.shape[1]))
    columns = [np.roll(np.repeat(c, 3), round(drop)) for c, drop in zip(page.T, drops, strict=True)]
    Image.fromarray(np.stack(columns, 1)).reduce((1, 3)).save(path)


def one_bit():
    return grey(dpi=300).point(lambda value: 255 * (value > 150)).convert("1")


FORMS = {
    "palette.png": lambda path: engraved(JINGLE_BELLS).quantize().save(path),
    "16-bit.png": lambda path: Image.fromarray(np.asarray(grey()).astype(np.uint16) * 250 + 900).save(path),
    "1-bit.tif": lambda path: one_bit().save(path, compression="group4"),
    "cmyk.JPEG": lambda path: grey().convert("CMYK").save(path),
    "exif.jpg": turned_by_exif,
    "exif.tiff": lambda path: grey().rotate(90, expand=True).save(path, tiffinfo={0x0112: 6}),
    "misnamed.jpg": lambda path: grey().save(path, "PNG"),
    "100-dpi.png": lambda path: grey(dpi=100).save(path),
    "600-dpi.png": lambda path: grey(dpi=600).save(path),
    "skewed.png": lambda path: grey().rotate(8, Image.BICUBIC, expand=True, fillcolor=255).save(path),
    "upside-down.png": lambda path: grey().rotate(180).save(path),
    "turned-left.png": lambda path: grey().rotate(90, expand=True).save(path),
    "turned-right.png": lambda path: grey().rotate(270, expand=True).save(path),
    "bowed.png": bowed,
    "scanned.jpg": lambda path: path.write_bytes(scanned(grey())),
    "after-a-preface.pdf": lambda path: saved(path, text_page(), grey()),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_saved_form_reads_alike(tmp_path, truth, name):
    FORMS[name](tmp_path / name)
    assert [pitches(song) for song in read(tmp_path / name)] == [pitches(truth[0])]


def test_strips_have_one_geometry():
    for strip in find_staves(np.asarray(Image.open(io.BytesIO(scanned(grey(dpi=200)))))).strips:
        rows = np.median(strip, axis=1)
        assert (len(strip), strip.dtype) == (64, np.float32)
        assert sorted(np.argsort(rows)[-10:]) == [19, 20, 25, 26, 31, 32, 37, 38, 43, 44]


def test_two_tunes_on_a_page_are_two_songs(tmp_path, truth):
    page = Image.fromarray(np.vstack([grey(), grey(WALTZ)]))
    assert list(map(pitches, read(saved(tmp_path / "book.png", page)))) == list(map(pitches, truth))


def halves():
    """Cut the lead sheet in the widest white band near its middle."""
    page = np.asarray(grey())
    inked = np.flatnonzero(page.min(axis=1) < 250)
    inked = inked[(inked > 0.3 * len(page)) & (inked < 0.8 * len(page))]
    cut = inked[np.diff(inked).argmax()] + 5
    return Image.fromarray(page[:cut]), Image.fromarray(page[cut:])


def test_a_tune_runs_on_over_a_page_turn(tmp_path, truth):
    songs = read(saved(tmp_path / "book.tiff", *halves(), grey(WALTZ)))
    assert list(map(pitches, songs)) == list(map(pitches, truth))
    assert [song.metadata["page"] for song in songs] == ["1", "3"]


def test_a_tune_cut_by_an_unread_page_says_so(tmp_path):
    first, second = halves()
    songs, (error,) = read_file(saved(tmp_path / "book.tiff", first, grey(PIANO), second))
    assert "go on to page 2" in songs[0].damage
    assert "begin on page 2" in songs[1].damage
    assert "page 2 are joined" in str(error)


def ruled_paper():
    page = np.full((900, 700), 255, np.uint8)
    page[100:800:20, 50:650] = 60
    return Image.fromarray(page)


NOT_MUSIC = {
    "cover.jpg": lambda: Image.effect_mandelbrot((600, 600), (-0.8, 0, -0.6, 0.2), 200),
    "noise.png": lambda: Image.fromarray(np.random.default_rng(0).integers(0, 256, (600, 600), np.uint8)),
    "booklet.pdf": text_page,
    "ruled.png": ruled_paper,
    "dot.png": lambda: Image.new("RGB", (1, 1)),
}


@pytest.mark.parametrize("name", NOT_MUSIC)
def test_other_pictures_are_not_claimed(tmp_path, name):
    assert not claims(saved(tmp_path / name, NOT_MUSIC[name]()))


def test_an_alto_clef_is_refused(tmp_path):
    with pytest.raises(ReadError, match="no treble or bass clef"):
        read(saved(tmp_path / "viola.png", grey(WALTZ.replace("K:F", "K:F clef=alto"))))


def test_each_page_is_searched_once(tmp_path, monkeypatch):
    searched = []
    monkeypatch.setattr(book, "find_staves", lambda page: searched.append(page) or find_staves(page))
    read(saved(tmp_path / "book.tiff", grey(), grey(WALTZ)))
    assert len(searched) == 2


def test_a_zipped_page_is_read(tmp_path, truth):
    with zipfile.ZipFile(tmp_path / "scans.zip", "w") as archive:
        archive.write(saved(tmp_path / "a.png", grey()), "a.png")
    assert pitches(read(tmp_path / "scans.zip")[0]) == pitches(truth[0])


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "pdf"])
def test_a_file_cut_short_is_reported(tmp_path, suffix):
    path = saved(tmp_path / f"cut.{suffix}", grey())
    path.write_bytes(path.read_bytes()[:3_000])
    with pytest.raises(ReadError, match="damaged or cut short"):
        read(path)


@pytest.mark.parametrize(
    ("module", "limit", "words"), [(pages, "MAX_PAGE_PIXELS", "pixels"), (book, "MAX_PAGES", "pages")]
)
def test_limits(tmp_path, monkeypatch, module, limit, words):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(ReadError, match=f"limit of .* {words}"):
        read(saved(tmp_path / "book.tiff", grey(), grey()))


def test_a_scan_finds_its_score_and_cover_art_is_counted(tmp_path, library):
    (tmp_path / "tunes.abc").write_text(f"{JINGLE_BELLS}\n{WALTZ}")
    saved(tmp_path / "page.png", grey(WALTZ))
    saved(tmp_path / "cover.jpg", NOT_MUSIC["cover.jpg"]())
    report = library.index(tmp_path)
    assert (report.added, report.skipped, report.failed, report.notes) == (3, 1, [], [])
    (tmp_path / "scan.jpg").write_bytes(scanned(grey()))
    assert [hit.title for hit in library.similar(tmp_path / "scan.jpg", limit=1)] == ["Jingle Bells"]


def test_without_the_extra_a_folder_indexes_and_a_named_image_is_refused(tmp_path, library, monkeypatch):
    (tmp_path / "tune.abc").write_text(WALTZ)
    cover = saved(tmp_path / "cover.jpg", NOT_MUSIC["cover.jpg"]())
    monkeypatch.setattr(extras, "find_spec", lambda module: None if module == "PIL" else True)
    report = library.index(tmp_path)
    assert (report.added, report.skipped, report.failed) == (1, 1, [])
    assert '"modulo7[sheet]"' in report.notes[0]
    with pytest.raises(ReadError, match=r"pip install .*\[sheet\]"):
        read(saved(cover, grey()))


@pytest.mark.parametrize("damage", [False, True])
def test_a_piano_page_is_never_one_melody(tmp_path, damage):
    path = saved(tmp_path / "piano.jpg", grey(PIANO))
    if damage:
        path.write_bytes(scanned(grey(PIANO)))
    with pytest.raises(ReadError, match=r"joined into systems.*Audiveris"):
        read(path)


FAKE = """#!{python}
import json, pathlib, subprocess, sys, zipfile
here, arguments = pathlib.Path(__file__).parent, sys.argv[1:]
(here / "arguments.json").write_text(json.dumps(arguments))
for name, score in {scores!r}.items():
    with zipfile.ZipFile(pathlib.Path(arguments[arguments.index("-output") + 1], name), "w") as mxl:
        mxl.writestr("score.xml", score)
print("last words")
{ending}
"""


@pytest.fixture
def with_audiveris(tmp_path):
    def run(scores, ending=""):
        program = tmp_path / "audiveris"
        scores = {name: to_musicxml(song) for name, song in scores.items()}
        program.write_text(FAKE.format(python=sys.executable, scores=scores, ending=ending))
        program.chmod(0o755)
        return read(saved(tmp_path / "-a b.tiff", text_page(), grey(PIANO)))

    return run


def test_audiveris_gives_a_song_for_each_movement(tmp_path, truth, with_audiveris):
    songs = with_audiveris({"-a b.mvt10.mxl": truth[1], "-a b.mvt2.mxl": truth[0]})
    assert list(map(pitches, songs)) == list(map(pitches, truth))
    assert {(song.source, song.confidence, song.damage) for song in songs} == {("sheet", 1, None)}
    arguments = json.loads((tmp_path / "arguments.json").read_text())
    assert arguments[:4] == ["-batch", "-transcribe", "-export", "-output"]
    assert arguments[5:] == ["-sheets", "2", "--", str(tmp_path / "-a b.tiff")]


@pytest.mark.parametrize(
    ("status", "words"), [(0, "wrote no score"), (1, "failed"), (2, "timed out"), (3, "failed and timed out")]
)
def test_audiveris_without_a_score_is_an_error(with_audiveris, status, words):
    with pytest.raises(ReadError, match=f"Audiveris {words}.*last words"):
        with_audiveris({}, f"sys.exit({status})")


def test_a_score_left_by_a_failed_run_is_marked(truth, with_audiveris):
    assert "exit code 1" in with_audiveris({"a.mxl": truth[0]}, "sys.exit(1)")[0].damage


def test_audiveris_and_its_children_are_stopped_in_time(tmp_path, monkeypatch, with_audiveris):
    monkeypatch.setattr(limits, "MAX_AUDIVERIS_SECONDS", 2)
    ending = (
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(30)'])\n"
        "(here / 'pid').write_text(str(child.pid)); child.wait()"
    )
    with pytest.raises(ReadError, match="limit of 2 seconds"):
        with_audiveris({}, ending)
    child = int((tmp_path / "pid").read_text())
    alive = psutil.wait_procs([p for p in psutil.process_iter() if p.pid == child], timeout=0.3)[1]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_the_setting_comes_before_the_path(monkeypatch, truth, with_audiveris):
    monkeypatch.setenv("MODULO7_AUDIVERIS", "/no/such/program")
    with pytest.raises(ReadError, match="MODULO7_AUDIVERIS names /no/such/program"):
        with_audiveris({"a.mxl": truth[0]})
