"""What is printed around a staff and must be ignored."""

from benchmarks.fitting.sheet.canvas import END, Canvas

_CHORDS = ("A", "Bm", "C", "D7", "Em", "F#m", "G", "Bb", "Am7", "E/G#", "C7")
_SYLLABLES = ("the", "and", "love", "o", "day", "ing", "-", "of", "glo", "Jin", "bells,")
_WORDS = (*_CHORDS, *_SYLLABLES, "Fine", "D.C.", "1.", "2.", "24", "1", "2", "4", "4", "0", "~")


def surround(canvas: Canvas, heads: list[tuple[float, float]]) -> None:
    """Add lyrics, chord symbols, fingerings and the stems of other staves, clear of the note heads."""
    random = canvas.random
    for side in (1, -1):
        if random.random() < 0.35:
            level, x = random.uniform(3.4, 5.5), random.uniform(0, 8)
            while x < END:
                clear = max((side * y + 1.9 for at, y in heads if abs(at - x) < 3), default=0)
                canvas.text(random.choice(_WORDS), x, side * max(level, clear), random.uniform(0.75, 1.15))
                x += random.uniform(4, 14)
        elif random.random() < 0.1:
            for _ in range(4):
                x = random.uniform(0, END)
                canvas.box(x, x + 0.12, side * 6, side * random.uniform(4, 5))
