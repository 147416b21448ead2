"""Put ink on paper or a screen, and photograph it."""

from random import Random

import cv2
import numpy as np

from ...tools.parser.arrays import Array
from ...tools.parser.ink import resized
from .strokes import draw, line, rotation

_PENS = (
    (20, 20, 25),
    (20, 30, 140),
    (40, 60, 190),
    (90, 90, 95),
    (130, 130, 135),
    (170, 30, 40),
    (90, 50, 140),
)
_SCREEN_INKS = ((0, 0, 0), (0, 0, 200), (0, 130, 0), (160, 0, 0), (220, 60, 80), (90, 90, 90), (0, 130, 180))


def _clouds(chance: Random, shape: tuple[int, ...], cells: int) -> Array:
    """Smooth noise between about 0 and 1."""
    coarse = np.random.default_rng(chance.getrandbits(32)).random((cells, cells), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def ruling(chance: Random, shape: tuple[int, ...], pitch: float, form: str, tilt: float, bow: float = 0) -> Array:
    """`lines`, `squares` or `dots`. A sheet that does not lie flat bows them."""
    layer, reach = np.zeros(shape[:2], np.uint8), max(shape)
    if form == "dots":
        layer[:: max(4, round(pitch)), :: max(4, round(pitch))] = 255
        return cv2.dilate(layer, np.ones((chance.randint(1, 2),) * 2, np.uint8))
    along, width = np.linspace(-reach, reach, 9 if bow else 2), chance.choice((1, 1, 1, 2)) if bow else 1
    for turn in (tilt, tilt + 90) if form == "squares" else (tilt,):
        for y in np.arange(-reach, reach, pitch):
            draw(layer, np.column_stack([along, y + bow * along**2 / reach]) @ rotation(turn) + reach / 2, width)
    if bow and form == "lines" and chance.random() < 0.5:  # the margin
        draw(layer, line(0, -reach, 0, reach) @ rotation(tilt) + (chance.uniform(0, reach), reach / 2), width)
    return layer


def _painted(picture: Array, colour: tuple[float, ...], cover: Array) -> Array:
    """Blend towards `colour` by `cover`, from 0 to 1."""
    cover = cover.astype(np.float32).clip(0, 1)
    return cv2.blendLinear(np.full_like(picture, colour), picture, cover, 1 - cover)


def _as_jpeg(picture: Array, quality: int) -> Array:
    coded = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    return np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR))


def on_screen(layers: list[Array], shade: Array, unit: float, chance: Random) -> Array:
    """RGB from the layers of wires, symbols and text, over the shaded panels."""
    shape, dark, coloured = layers[0].shape, chance.random() < 0.08, chance.random() < 0.4
    picture = np.full((*shape, 3), chance.choice((255, 255, 255, 245, 225, 192)), np.uint8)
    if chance.random() < 0.25:
        form = chance.choice(("dots", "squares"))
        grid = ruling(chance, shape, unit * chance.uniform(0.2, 0.6), form, 0)
        picture = _painted(picture, (0, 0, 0), grid / 255 * chance.uniform(0.05, 0.6 if form == "dots" else 0.2))
    if shade.any():
        picture = _painted(picture, chance.choice(_SCREEN_INKS), shade * (chance.uniform(0.06, 0.25) / 255))
    for layer in layers:
        strength = chance.uniform(0.5, 1.3) if coloured or chance.random() < 0.15 else 1.2
        picture = _painted(picture, chance.choice(_SCREEN_INKS) if coloured else (0, 0, 0), layer * (strength / 255))
    roll = chance.random()
    if roll < 0.15 and unit > 28:  # enlarged from a smaller picture
        picture = cv2.resize(resized(picture, chance.uniform(0.55, 0.8)), shape[::-1], interpolation=cv2.INTER_CUBIC)
    elif roll > 0.93 and not coloured:  # scanned in black and white
        rough = picture[..., 0] * (0.85 + 0.3 * _clouds(chance, shape, max(shape) // 2))
        picture[:] = 255 * (rough > 0.72 * np.median(picture))[..., None]
    picture = 255 - picture if dark else picture
    return _as_jpeg(picture, chance.randint(35, 95)) if chance.random() < 0.5 else picture


def on_paper(layers: list[Array], unit: float, chance: Random) -> Array:
    ink = np.maximum.reduce(layers)
    shape, side = ink.shape, max(ink.shape)
    picture = np.full((*shape, 3), [chance.randint(215, 255) for _ in range(3)], np.uint8)
    pen = chance.choice(_PENS)
    if chance.random() < 0.45:
        form = chance.choice(("lines", "lines", "squares", "squares", "dots"))
        tilt = chance.gauss(0, 2.5) + chance.choice((0, 0, 0, 90))
        lines = ruling(chance, shape, unit * chance.uniform(0.25, 1.2), form, tilt, chance.gauss(0, 0.02))
        strength = chance.uniform(0.12, 0.7) * (1 - min(pen) / 220)
        picture = _painted(picture, chance.choice(((70, 100, 170), (90, 90, 100))), lines * (strength / 255))
    if chance.random() < 0.15:  # the other side of the sheet shows through
        picture = _painted(picture, pen, cv2.GaussianBlur(ink[::-1, ::-1], (0, 0), 1.5) * (0.14 / 255))
    pressure = 1.1 - chance.uniform(0, 0.45) * _clouds(chance, shape, 14)
    pressure -= chance.uniform(0, 0.4) * _clouds(chance, shape, side // 3)
    picture = _painted(picture, pen, ink * pressure / 255)
    if chance.random() < 0.3:  # the sheet's edge, and the table beyond
        table, inset = np.zeros(shape, np.uint8), chance.uniform(0.05, 0.6) * unit
        edge = line(0, 0, side, 0, side, inset, 0, inset * chance.uniform(0.3, 1.5))
        draw(table, edge[:, :: chance.choice((1, -1))], 1, fill=True)
        table = table[:: chance.choice((1, -1)), :: chance.choice((1, -1))] * (0.5 + _clouds(chance, shape, 60))
        picture = _painted(picture, (chance.randint(20, 150),) * 3, table / 255)
    if chance.random() < 0.35:  # specks, smudges, creases and punched holes
        dirt = np.zeros(shape, np.uint8)
        for _ in range(chance.randint(1, 8)):
            at = np.array([chance.uniform(0, shape[1]), chance.uniform(0, shape[0])])
            streak = at + np.outer((0, 1), [chance.gauss(0, chance.choice((1, 1, unit))) for _ in "xy"])
            width = chance.choice((1, 2, 3, unit / 4, unit / 2))
            draw(dirt, streak, width, chance.uniform(20, 200 if np.ptp(streak, axis=0).max() + width < 6 else 70))
        picture = _painted(picture, (30, 25, 20), cv2.GaussianBlur(dirt, (0, 0), chance.uniform(0.5, 3)) / 255)
    light = chance.uniform(0, 0.5) * _clouds(chance, shape, 3)
    if chance.random() < 0.35:
        shadow = (_clouds(chance, shape, 4) - 0.55) * chance.uniform(3, 25)
        light += shadow.clip(0, 1) * chance.uniform(0.1, 0.33)
    light += chance.uniform(0, 0.07) * _clouds(chance, shape, side // chance.randint(1, 4))
    picture = cv2.GaussianBlur(_painted(picture, (15, 10, 5), light.clip(0, 0.75)), (0, 0), chance.uniform(0.3, 0.9))
    return _as_jpeg(picture, chance.randint(40, 95))
