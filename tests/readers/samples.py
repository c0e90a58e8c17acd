"""One small song in each format, with a title, a composer and two verses."""

import io
import zipfile

import mido

PITCHES = [67, 69, 71, 66, 67, 74]
ABC = """X:1
T:{title}
C:{composer}
M:3/4
L:1/4
Q:1/4=96
K:G
"G"G A B | F G2- | G d2 |]
w:{first} sun-rise here now * friend
w:{second} moon-light there then * foe
"""
KERN = """!!!OTL: {title}
!!!COM: {composer}
**kern\t**kern\t**text\t**text
*k[f#]\t*k[f#]\t*\t*
*M3/4\t*M3/4\t*\t*
*MM96\t*MM96\t*\t*
=1\t=1\t=1\t=1
2.G\t4g\t{first}\t{second}
.\t4a\tsun-\tmoon-
.\t4b\t-rise\t-light
=2\t=2\t=2\t=2
2.D\t4f#\there\tthere
.\t[2g\tnow\tthen
=3\t=3\t=3\t=3
2.GG\t4g]\t.\t.
.\t2dd\tfriend\tfoe
==\t==\t==\t==
*-\t*-\t*-\t*-
"""


def _note(step, octave, duration, words=(), alter=0, tie=""):
    pitch = f"<pitch><step>{step}</step><alter>{alter}</alter><octave>{octave}</octave></pitch>"
    lyrics = "".join(f'<lyric number="{n}"><text>{word}</text></lyric>' for n, word in enumerate(words, 1))
    return f"<note>{pitch}<duration>{duration}</duration>{tie and f'<tie type={tie!r}/>'}{lyrics}</note>"


MUSICXML = f"""<?xml version="1.0" encoding="UTF-8"?>
<score-partwise version="4.0">
<work><work-title>{{title}}</work-title></work>
<identification><creator type="composer">{{composer}}</creator></identification>
<part-list><score-part id="P1"><part-name>Voice</part-name></score-part></part-list>
<part id="P1">
<measure number="1">
<attributes><divisions>1</divisions><key><fifths>1</fifths></key>
<time><beats>3</beats><beat-type>4</beat-type></time></attributes>
<sound tempo="96"/>
{_note("G", 4, 1, ["{first}", "{second}"])}
{_note("A", 4, 1, ["sun-", "moon-"])}
{_note("B", 4, 1, ["rise", "light"])}
</measure>
<measure number="2">
{_note("F", 4, 1, ["here", "there"], alter=1)}
{_note("G", 4, 2, ["now", "then"], tie="start")}
</measure>
<measure number="3">
{_note("G", 4, 1, tie="stop")}
{_note("D", 5, 2, ["friend", "foe"])}
</measure>
</part>
</score-partwise>
"""
TEMPLATES = {".abc": ABC, ".krn": KERN, ".musicxml": MUSICXML}
WORDS = {
    "french": ("Rêve d'été", "Hélène Lefèvre", "Voilà", "Déjà"),
    "quoted": ("The Miller’s “Last” Waltz", "Seán Ó Néill", "Don’t", "Won’t"),
    "german": ("Grüße aus Köln", "Jürgen Müller", "Schön", "Früh"),
    "japanese": ("春の小川のうた", "山田太郎", "さくら", "ひかり"),
    "chinese": ("春天的小河", "王小明", "我们", "月亮"),
    "russian": ("Весенняя песня", "Иван Петров", "Солнце", "Месяц"),
}


def text(suffix, language="french"):
    title, composer, first, second = WORDS[language]
    return TEMPLATES[suffix].format(title=title, composer=composer, first=first, second=second)


def midi(language="french", encoding="utf-8"):
    """A karaoke file, with the composer as its artist."""
    title, composer, first, second = WORDS[language]
    texts = ["@KMIDI KARAOKE FILE", f"@T{title}", f"@T{composer}", f"\\{first}", " sun", "rise", f"/{second}"]
    words = [mido.MetaMessage("text", text=text) for text in texts]
    marks = [
        mido.MetaMessage("time_signature", numerator=3),
        mido.MetaMessage("key_signature", key="G"),
        mido.MetaMessage("set_tempo", tempo=625_000),
    ]
    notes = [
        mido.Message(kind, note=pitch, time=time)
        for pitch in PITCHES
        for kind, time in (("note_on", 0), ("note_off", 480))
    ]
    saved = io.BytesIO()
    mido.MidiFile(tracks=[mido.MidiTrack(marks + words), mido.MidiTrack(notes)], charset=encoding).save(
        file=saved
    )
    return saved.getvalue()


def mxl():
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, content in {
            "META-INF/container.xml": '<container><rootfile full-path="score.xml"/></container>',
            "score.xml": text(".musicxml"),
        }.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return saved.getvalue()


FILES = {suffix: text(suffix).encode() for suffix in TEMPLATES} | {".mid": midi(), ".mxl": mxl()}
