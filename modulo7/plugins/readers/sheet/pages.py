"""The pages of an image or PDF file, in grey and one at a time."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2
from PIL import Image, ImageOps, UnidentifiedImageError

from modulo7.errors import ReadError
from modulo7.limits import MAX_PAGE_PIXELS
from modulo7.plugins.readers import signatures
from modulo7.plugins.readers.sheet.levelling import Grey

# About 230 dpi on A4. A scan's stated page size is often wrong, so the area is fixed and not the dpi.
_PDF_PIXELS = 5_000_000
_PDF_LONGEST_SIDE = 20_000
_ENOUGH_JPEG_SIDE = 2_000
_TOO_LARGE = f"the image has more than the limit of {MAX_PAGE_PIXELS:,} pixels"


class Pages(NamedTuple):
    """How many pages a file has, and the function that draws one, counted from 0."""

    total: int
    draw: Callable[[int], Grey]


@contextmanager
def open_pages(path: Path) -> Iterator[Pages]:
    """Open a PNG, JPEG, TIFF or PDF file by its content, whatever its suffix."""
    if signatures.is_pdf(path):
        with _decoding():
            document = pypdfium2.PdfDocument(path)
        with closing(document):
            yield Pages(len(document), partial(_pdf_page, document))
        return
    with path.open("rb") as file:
        with _decoding():
            image = Image.open(file, formats=("PNG", "JPEG", "TIFF"))
            # The further frames of a PNG or JPEG file are animation or previews.
            total = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        yield Pages(total, partial(_image_page, image))


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise ReadError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise ReadError("the image is damaged or cut short") from None
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise ReadError("the PDF needs a password" if locked else "the PDF is damaged or cut short") from None
    # Pillow reports broken files in all of these ways.
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:
        raise ReadError(f"the image is damaged or cut short ({error})") from None


def _pdf_page(document: pypdfium2.PdfDocument, index: int) -> Grey:
    with _decoding(), closing(document[index]) as page:
        width, height = page.get_size()
        scale = min((_PDF_PIXELS / (width * height)) ** 0.5, _PDF_LONGEST_SIDE / max(width, height))
        return np.array(page.render(scale, grayscale=True).to_pil().convert("L"))


def _image_page(image: Image.Image, index: int) -> Grey:
    with _decoding():
        image.seek(index)
        image.draft("L", (_ENOUGH_JPEG_SIDE, _ENOUGH_JPEG_SIDE))
        if image.width * image.height > MAX_PAGE_PIXELS:
            raise ReadError(_TOO_LARGE)
        ImageOps.exif_transpose(image, in_place=True)
        grey = _grey(image)
        # A fax has half as many rows to the inch as columns.
        across, down = map(float, image.info.get("dpi", (1, 1)))
        if image.format == "TIFF" and across > 0 and 1.2 < across / max(down, 1) < 2.5:
            grey = grey.resize((grey.width, round(grey.height * across / down)))
        return np.asarray(grey)


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips deep images at 255.
        deep = np.array(image, np.float32)
        deep *= 255 / max(deep.max(), 1)
        return Image.fromarray(deep.clip(0, out=deep).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("L")
    ink, opacity = (image if image.mode in ("LA", "RGBA") else image.convert("RGBA")).convert("LA").split()
    return Image.composite(ink, Image.new("L", image.size, 255), opacity)
