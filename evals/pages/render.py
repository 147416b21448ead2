"""Turn a drawing into a picture with exact labels."""

from dataclasses import replace
from itertools import product
from random import Random

import cv2
import numpy as np

from ...tools.parser.arrays import Array, Box
from ...tools.parser.ink import ink_of, resized
from ...tools.parser.views import MARKS
from . import paper
from .annotations import non_circuit
from .drawing import Caption, Drawing
from .layout import random_drawing
from .lettering import CAP_HEIGHT, Fonts, Writer, transcript
from .page import WIRE, Page, Point, Symbol, Text
from .reference import circuit_of, nets_of
from .shapes import Shape
from .strokes import draw, rectangle, resampled, rotation, rounded, wobbled

_OVER = 2  # strokes are drawn at twice the size, which gives fractional widths
_MASK_WIDTH = 0.075


def _box(points: Array, margin: float) -> Box:
    (left, top), (right, bottom) = points.min(axis=0) - margin, points.max(axis=0) + margin
    return float(left), float(top), float(right), float(bottom)


class _Canvas:
    def __init__(self, drawing: Drawing, fonts: Fonts, unit: float, tilt: float) -> None:
        self.chance = chance = drawing.chance
        self.by_hand, self.unit = drawing.by_hand, unit
        self.writer = Writer(fonts, chance, drawing.by_hand)
        self.text_height = unit * (chance.uniform(0.25, 0.62) if self.by_hand else chance.uniform(0.2, 0.48))
        self.snug, self.heavy_rows = drawing.snug, drawing.heavy_rows
        self.width = max(0.5, unit * chance.triangular(0.008, 0.08, 0.02))
        self.symbol_width = self.width * (1 if self.by_hand else chance.choice((1, 1, 1, 1.4, 1.8, 2.8, 0.8)))
        self.symbol_width = min(self.symbol_width, max(self.width, 0.11 * unit))
        self.shake = chance.uniform(0.3, 1.2) * self.by_hand
        # Resampling leaves some thin lines far fainter than others.
        self.faintest = chance.uniform(0.15, 0.5) if chance.random() < 0.2 and not self.by_hand else 1
        self.linear = rotation(tilt) * unit
        self.sway = np.array([[chance.gauss(0, 0.35) for _ in range(2)] for _ in range(2)])
        self.origin = np.zeros(2)
        self.written: list[Caption] = []
        shapes = [shape for _, shape in drawing.symbols] + drawing.notes
        extent = self.at(np.vstack(drawing.wires + [shape.bounds().reshape(2, 2) for shape in shapes]))
        margin = unit * np.array([2.2, 1.7])
        self.origin = margin - extent.min(axis=0)
        width, height = (np.ptp(extent, axis=0) + 2 * margin).astype(int)
        self.wires, self.symbols = np.zeros((2, height * _OVER, width * _OVER), np.uint8)
        self.text, self.mask, self.shade = np.zeros((3, height, width), np.uint8)

    def at(self, points: Array) -> Array:
        """From the drawing to pixels. A hand's lines drift, but what met still meets."""
        return (points + 0.22 * self.shake * np.sin(points @ self.sway + 1)) @ self.linear.T + self.origin

    def stroke(self, layer: Array, points: Array, width: float, fill: bool = False) -> None:
        if self.by_hand:
            points = wobbled(points, self.chance, 0.022 * self.shake, 0.6)
            width *= self.chance.uniform(0.85, 1.15)
        draw(layer, self.at(points) * _OVER, width * _OVER, fill=fill)

    def wire(self, points: Array) -> None:
        chance = self.chance
        if self.by_hand:
            points = resampled(points, 0.25)
            fade = np.minimum(np.arange(len(points)), np.arange(len(points))[::-1]).clip(0, 2)[:, None] / 2
            sway = np.sin(np.arange(len(points))[:, None] * chance.uniform(0.2, 0.9) + (chance.random() * 7, 2))
            points = points + 0.04 * self.shake * fade * sway
        is_heavy = any(np.abs(points[:, 1] - y).max() < 1e-6 for y in self.heavy_rows)
        draw(self.mask, self.at(points), self.unit * _MASK_WIDTH)
        heading, shade = points[-1] - points[-2], 255 * self.faintest ** (chance.random() ** 2)
        if self.by_hand and chance.random() < 0.2:  # overshoot, or stop short
            points[-1] += heading / (np.hypot(*heading) + 1e-6) * chance.uniform(-0.13, 0.14)
        draw(self.wires, self.at(points) * _OVER, (self.width + 0.07 * self.unit * is_heavy) * _OVER, shade)
        if self.by_hand and chance.random() < 0.04:  # gone over twice
            self.stroke(self.wires, points[len(points) // 2 - 1 :] + chance.gauss(0, 0.025), self.width)

    def shape(self, shape: Shape, layer: Array, width: float) -> None:
        for points in shape.strokes + shape.beside:
            if self.by_hand and len(points) < 13:
                points = points + [[self.chance.gauss(0, 0.022 * self.shake) for _ in "xy"] for _ in points]
            self.stroke(layer, points, width)
        for points in shape.fills:
            self.stroke(layer, points, self.width, fill=True)
        for letters in shape.letters:
            self.write(*letters)

    def write(self, text: str, centre: Point, height: float) -> Text:
        ink = resized(self.writer.write(text), height * self.unit / CAP_HEIGHT)
        return Text(self.paste(ink, self.at(np.array(centre)) - np.array(ink.shape[::-1]) / 2), transcript(text))

    def paste(self, ink: Array, corner: Array) -> Box:
        left, top = corner.round().astype(int).clip(0)
        spot = self.text[top : top + ink.shape[0], left : left + ink.shape[1]]
        np.maximum(spot, ink[: spot.shape[0], : spot.shape[1]], out=spot)
        return float(left), float(top), float(left + ink.shape[1]), float(top + ink.shape[0])

    def caption(self, caption: Caption, taken: Array) -> list[Text]:
        chance, gap = self.chance, self.text_height * self.chance.uniform(0.2, 0.55)
        if len(caption.lines) == 2 and caption.sides in ("UD", "DU") and chance.random() < 0.5:
            apart = (replace(caption, lines=[t], sides=s) for t, s in zip(caption.lines, caption.sides, strict=True))
            return [text for single in apart for text in self.caption(single, taken)]
        inks = [resized(self.writer.write(line), self.text_height / CAP_HEIGHT) for line in caption.lines]
        if len(inks) == 1 and caption.sides in ("RL", "LR") and chance.random() < 0.07:
            inks = [np.rot90(inks[0], chance.choice((1, 1, 3)))]
        size = np.array([max(ink.shape[1] for ink in inks), sum(ink.shape[0] + gap for ink in inks) - gap])
        margins = [chance.uniform(-0.3, -0.05), chance.uniform(-0.05, 0.08)] * self.snug + [chance.uniform(0.07, 0.35)]
        for margin, side in product(margins, caption.sides):
            low, high = np.reshape(_box(self.at(caption.around.reshape(2, 2)), self.unit * margin), (2, 2))
            corner = (low + high - size) / 2 + chance.gauss(0, 0.12 * self.unit)
            axis = int(side in "UD")
            corner[axis] = high[axis] if side in "RD" else low[axis] - size[axis]
            (left, top), (right, bottom) = corner.astype(int) - 1, (corner + size).astype(int) + 2
            fits = left >= 0 and top >= 0 and right <= taken.shape[1] and bottom <= taken.shape[0]
            if fits and taken[top:bottom, left:right].mean() < (
                18 if caption.careless and margin > 0 else 3 + 4 * self.by_hand
            ):
                if caption.framed:
                    frame = rectangle(left - 3, top - 3, right + 2, bottom + 2)
                    draw(self.text, rounded(resampled(frame, chance.choice((2, 9)))), self.width)
                taken[top:bottom, left:right] = 255
                self.written.append(caption)
                tops = np.cumsum([0] + [ink.shape[0] + gap for ink in inks])
                return [
                    Text(self.paste(ink, corner + (0, y)), transcript(line))
                    for ink, y, line in zip(inks, tops, caption.lines, strict=False)
                ]
        return []


def render(drawing: Drawing, fonts: Fonts, unit: float = 48, tilt: float = 0) -> tuple[Array, Page]:
    """The RGB picture and its labels. A caption that finds no room is left out of both."""
    canvas, chance = _Canvas(drawing, fonts, unit, tilt), drawing.chance
    page = Page(canvas.text, canvas.mask, unit * 1.15, "generated/", labelled=set(MARKS))
    for wire in drawing.wires:
        canvas.wire(wire.copy())
    for kind, shape in drawing.symbols:
        canvas.shape(shape, canvas.symbols, canvas.symbol_width)
        box = _box(canvas.at(np.vstack(shape.strokes + shape.fills)), unit * chance.uniform(0.05, 0.12))
        pins = {role: tuple(canvas.at(np.array(pin))) for role, pin in shape.pins.items()}
        page.symbols.append(Symbol((kind,), box, pins))
        page.texts += [canvas.write(*label) for label in shape.labels]
    for mark, shape in drawing.marks:
        outline = shape.strokes + shape.fills
        canvas.shape(Shape({}, shape.strokes, shape.fills), canvas.wires, canvas.width)
        for points in outline:
            draw(canvas.mask, canvas.at(points), unit * _MASK_WIDTH, fill=mark == "dot")
        page.marks.setdefault(mark, []).append(_box(canvas.at(np.vstack(outline + shape.beside)), unit * 0.08))
    for note in drawing.notes:
        canvas.shape(note, canvas.symbols, canvas.width * chance.uniform(0.6, 1))
    for panel in drawing.panels:
        draw(canvas.shade, canvas.at(panel), 1, fill=True)
    page.marks["plus"] = [_box(canvas.at(at[None]), unit * 0.1) for at in drawing.pluses]
    page.arrows = [(tuple(canvas.at(at)), tuple(canvas.linear @ way)) for at, way in drawing.arrows]
    page.nets = nets_of(drawing)
    layers = [resized(canvas.wires, 1 / _OVER), resized(canvas.symbols, 1 / _OVER), canvas.text]
    taken = np.maximum.reduce(layers)
    page.texts += [text for caption in drawing.captions for text in canvas.caption(caption, taken)]
    page.circuit = circuit_of(drawing, page, canvas.written, canvas.at)
    if drawing.by_hand or chance.random() < 0.08:
        picture = paper.on_paper(layers, unit, chance)
    else:
        picture = paper.on_screen(layers, canvas.shade, unit, chance)
    page.ink, page.wires = ink_of(picture), cv2.threshold(canvas.mask, 127, WIRE, cv2.THRESH_BINARY)[1]
    return picture, page


def random_picture(fonts: Fonts, seed: int) -> tuple[Array, Page]:
    chance = Random(seed)
    by_hand = chance.random() < 0.52
    drawing = random_drawing(chance, by_hand)
    if not drawing.symbols or chance.random() < 0.025:
        drawing = non_circuit(chance, by_hand)
    tilt = chance.uniform(-45, 45) if chance.random() < 0.03 else chance.gauss(0, 2.5) * by_hand
    return render(drawing, fonts, chance.uniform(28, 44) if by_hand else chance.uniform(19, 42), tilt)


def random_page(fonts: Fonts, seed: int) -> Page:
    return random_picture(fonts, seed)[1]
