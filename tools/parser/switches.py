"""Whether a switch is drawn closed."""

import numpy as np

from .arrays import pieces_of, window
from .detection import Sheet
from .symbols import Symbol


def drawn_closed(sheet: Sheet, symbol: Symbol) -> bool | None:
    """Closed where ink joins the pins. A changeover is closed on `a`, and unknown if it rests on neither or both."""
    rows, columns = window(sheet.on_ink(symbol.mark.box))
    ink = sheet.ink[rows, columns]
    pieces = pieces_of(ink > 0.45 * ink.max(initial=1))[0]
    ys, xs = np.nonzero(pieces)
    if not len(ys):
        return None
    spots = {pin: at / sheet.zoom - (columns.start, rows.start) for pin, at in symbol.pins.items()}
    piece = {pin: pieces[ys, xs][np.hypot(xs - x, ys - y).argmin()] for pin, (x, y) in spots.items()}
    if "common" not in piece:
        return bool(piece["a"] == piece["b"])
    on_a, on_b = (bool(piece[pin] == piece["common"]) for pin in "ab")
    return on_a if on_a != on_b else None
