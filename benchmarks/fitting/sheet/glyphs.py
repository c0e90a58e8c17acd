"""Pictures of music symbols in verovio's five fonts and abcm2ps's, and fonts for the text around them."""

import io
from functools import cache
from importlib.resources import files
from pathlib import Path

import resvg_py
from PIL import Image, ImageDraw, ImageFont

FONTS = ("Leipzig", "Bravura", "Leland", "Gootville", "Petaluma", "abcm2ps")
# Pixels between staff lines while drawing: three times a strip's.
SPACE = 18
ABCM2PS_FONT = Path("/usr/share/abcm2ps/abc2svg.ttf")
_TEXT_FONTS = Path("/usr/share/fonts/truetype")
_SIDE = 12 * SPACE


@cache
def glyph(font: str, code: int) -> tuple[Image.Image, int]:
    """Return a SMuFL symbol cropped to its ink, and how far its top is below its baseline."""
    if font == "abcm2ps":
        picture = Image.new("L", (_SIDE, _SIDE))
        face = ImageFont.truetype(ABCM2PS_FONT, 4 * SPACE)
        if bytes(face.getmask(chr(code))) != bytes(face.getmask("\uf8f0")):
            ImageDraw.Draw(picture).text((_SIDE // 2, _SIDE // 2), chr(code), 255, face, anchor="ls")
    else:
        outline = files("verovio") / "data" / font / f"{code:04X}.xml"
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_SIDE}" height="{_SIDE}" '
            f'viewBox="-1500 -1500 3000 3000">{outline.read_text() if outline.is_file() else ""}</svg>'
        )
        picture = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg)))).getchannel("A")
    box = picture.getbbox()
    return (picture.crop(box), box[1] - _SIDE // 2) if box else glyph("Bravura", code)


@cache
def text_fonts() -> list[Path]:
    return sorted([*_TEXT_FONTS.glob("liberation/*.ttf"), *_TEXT_FONTS.glob("dejavu/DejaVuSerif*.ttf")])


@cache
def lettering(text: str, font: Path) -> Image.Image:
    picture = Image.new("L", (40 * len(text) + 20, 60))
    ImageDraw.Draw(picture).text((8, 4), text, 255, ImageFont.truetype(font, 40))
    return picture.crop(picture.getbbox())
