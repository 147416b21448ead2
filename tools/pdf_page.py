"""Draw one page of a PDF: `python pdf_page.py FILE PAGE SIDE MOST_PIXELS`.

It is a program of its own because PDFium can neither be shared between threads nor be stopped. It prints the
number of pages on a line, then the page as a PPM, unless there is no such page or it holds too large an image.
"""

import math
import sys

from pypdfium2 import PdfDocument, PdfImage


def main(file: str, number: int, side: int, most_pixels: int) -> None:
    document = PdfDocument(file)
    sys.stdout.buffer.write(b"%d\n" % len(document))
    if 1 <= number <= len(document):
        page = document[number - 1]
        images = (each for each in page.get_objects() if isinstance(each, PdfImage))
        if all(math.prod(image.get_px_size()) <= most_pixels for image in images):
            drawn = page.render(scale=(side - 0.5) / max(page.get_size())).to_pil()  # pyright: ignore[reportArgumentType]
            sys.stdout.buffer.write(b"P6 %d %d 255\n" % drawn.size + drawn.convert("RGB").tobytes())


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
