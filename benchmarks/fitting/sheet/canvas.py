"""A staff to draw on in a random house style, and the damage that printing and scanning do to it."""

import io
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from benchmarks.fitting.sheet.glyphs import FONTS, SPACE, glyph, lettering, text_fonts

WIDTH, HEIGHT, ZOOM = 384, 64, SPACE // 6
# The right edge, in staff spaces.
END = WIDTH / 6


class Canvas:
    """Distances are in staff spaces: x from the left, y upwards from the middle line."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.picture = Image.new("L", (WIDTH * ZOOM, HEIGHT * ZOOM))
        self.draw = ImageDraw.Draw(self.picture)
        self.font = random.choices(FONTS, (3, 3, 3, 2, 2, 4))[0]
        self.mixed = random.random() < 0.4
        self.styles = {}

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        return x * SPACE, HEIGHT * ZOOM / 2 - y * SPACE

    def _styled(self, code: int) -> tuple[Image.Image, float]:
        if code not in self.styles:
            picture, top = glyph(self.random.choice(FONTS) if self.mixed else self.font, code)
            wide, tall = self.random.uniform(0.87, 1.17), self.random.uniform(0.92, 1.1)
            size = round(picture.width * wide), round(picture.height * tall)
            self.styles[code] = picture.resize(size, Image.Resampling.BILINEAR), top * tall
        return self.styles[code]

    def width(self, code: int) -> float:
        return self._styled(code)[0].width / SPACE

    def height(self, code: int) -> float:
        return self._styled(code)[0].height / SPACE

    def symbol(self, code: int, x: float, y: float, scale: float = 1, centred: bool = False) -> float:
        """Draw a symbol with its left edge at x, and return its width."""
        picture, top = self._styled(code)
        if centred:
            top = -picture.height / 2
        if scale != 1:
            picture = picture.resize((round(picture.width * scale), round(picture.height * scale)))
        left, baseline = self.pixel(x, y)
        self.picture.paste(255, (round(left), round(baseline + top * scale)), picture)
        return picture.width / SPACE

    def text(self, text: str, x: float, y: float, scale: float = 1, tall: float | None = None) -> None:
        """Write text centred on a point."""
        picture = lettering(text, self.random.choice(text_fonts()))
        scale = tall * SPACE / picture.height if tall else scale
        picture = picture.resize((round(picture.width * scale) + 1, round(picture.height * scale)))
        left, top = self.pixel(x, y)
        self.picture.paste(255, (round(left - picture.width / 2), round(top - picture.height / 2)), picture)

    def box(self, left: float, right: float, low: float, high: float, ink: int = 255) -> None:
        (x0, y0), (x1, y1) = self.pixel(left, max(low, high)), self.pixel(right, min(low, high))
        x0, y0 = round(x0), round(y0)
        self.picture.paste(ink, (x0, y0, max(round(x1), x0 + 1), max(round(y1), y0 + 1)))

    def polygon(self, points: list[tuple[float, float]]) -> None:
        self.draw.polygon([self.pixel(x - 0.03, y + 0.03) for x, y in points], 255)

    def dot(self, x: float, y: float, radius: float) -> None:
        self.draw.circle(self.pixel(x, y), radius * SPACE, 255)

    def arc(self, x0: float, y0: float, x1: float, y1: float, height: float) -> None:
        """Draw a tie or slur, which bulges upwards if the height is positive."""
        along = np.linspace(0, 1, 14)
        bulge = (4 * along * (1 - along)) ** self.random.uniform(0.7, 1)
        xs, ys = x0 + (x1 - x0) * along, y0 + (y1 - y0) * along + height * bulge
        half = 0.015 + self.random.uniform(0.03, 0.1) * bulge
        self.polygon([*zip(xs, ys + half, strict=True), *zip(xs[::-1], (ys - half)[::-1], strict=True)])

    def flags(self, x: float, tip: float, count: int, side: int) -> None:
        """Draw flags as tapering curves, for the engravers that take none from a font."""
        between, along = self.random.uniform, np.linspace(0, 1, 10)
        wide, long = between(0.9, 1.3), between(2.7, 3.2) if count == 1 else between(1.9, 2.4)
        root, pitch = between(0.5, 1), between(0.75, 0.95)
        xs = x + wide * np.sin(along * between(2, 2.4))
        for flag in range(count):
            outer = tip - side * (flag * pitch + long * along ** between(0.85, 1.1))
            inner = outer - side * root * (1 - along) ** 1.3
            self.polygon([*zip(xs, outer, strict=True), *zip(xs[::-1], inner[::-1], strict=True)])

    def scan(self) -> np.ndarray:
        """Return the strip as a scanner and the staff finder might deliver it."""
        random, picture = self.random, self.picture
        noise = np.random.default_rng(random.getrandbits(32))
        scale, slope = random.gauss(1, 0.012), random.gauss(0, 0.001)
        shift = random.gauss(0, 1) + (1 - scale) * picture.height / 2 - slope * picture.width / 2
        picture = picture.transform(picture.size, Image.Transform.AFFINE, (1, 0, 0, slope, scale, shift))
        resolution = random.uniform(0.9, 1.8)
        picture = picture.resize(
            (round(WIDTH * resolution), round(HEIGHT * resolution)), Image.Resampling.BOX
        )
        if random.random() < 0.5:
            picture = picture.filter(ImageFilter.GaussianBlur(random.uniform(0.2, 0.75) * resolution))
        ink = (np.asarray(picture, np.float32) / 255) ** random.uniform(0.65, 1.4)
        if random.random() < 0.1 and resolution > 1.3:
            ink = (ink > random.uniform(0.2, 0.45)).astype(np.float32)
        ink *= random.uniform(0.75, 1.35)
        if random.random() < 0.5:
            ink += noise.standard_normal(ink.shape, np.float32) * random.uniform(0, 0.1)
            ink += random.uniform(-0.08, 0.08)
        picture = Image.fromarray((ink.clip(0, 1) * 255).astype(np.uint8))
        if random.random() < 0.25:
            picture.save(file := io.BytesIO(), "jpeg", quality=random.randint(25, 80))
            picture = Image.open(file)
        method = random.choice((Image.Resampling.BILINEAR, Image.Resampling.LANCZOS))
        return np.asarray(picture.resize((WIDTH, HEIGHT), method))
