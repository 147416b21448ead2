import hashlib
import json
from random import Random

import numpy as np
import pytest
from circuits import circuit
from PIL import Image, ImageOps
from skimage import data
from wiresight import weights
from wiresight.evals.pages.annotations import non_circuit
from wiresight.evals.pages.lettering import Fonts
from wiresight.evals.pages.render import render
from wiresight.tools import diff, load
from wiresight.tools.errors import UnreadableInput
from wiresight.tools.parser.grammar import meanings

DRAWN = {
    "divider-sketch.jpg": "V1 a 0 12 | R1 a b 2k | R2 b 0 4k",
    "amplifier.png": "V1 s 0 12 | R2 s b 47k | R3 b 0 10k | R1 s c 3.3k | R4 e 0 1k | Q1 c b e 2N3904",
    "bridge-dark.png": "V1 t n 10 | R1 t a 100 | R2 a n 220 | R3 t b 330 | R4 b n 150 | R5 a b 1k",
}


def assert_reads_as(path, name):
    found = diff(circuit(DRAWN[name]), load(path))
    assert found.differences == () and all(mine == theirs for mine, theirs in found.pairs.items())


@pytest.mark.parametrize("name", DRAWN)
def test_the_examples_are_read_exactly(examples, name):
    assert_reads_as(examples / name, name)


def turned_with_exif(image, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image.rotate(90, expand=True).save(path, "JPEG", exif=exif, quality=90)


def transparent(image, path):
    clear = Image.new("RGBA", image.size, "black")
    clear.putalpha(ImageOps.invert(image.convert("L")))
    clear.save(path, "PNG")


def small_on_a_large_page(image, path):
    page = Image.new("RGB", (3200, 2400), "white")
    page.paste(image, (1900, 300))
    page.save(path, "PNG")


SAVERS = {
    "exif": turned_with_exif,
    "transparent": transparent,
    "large page": small_on_a_large_page,
    "sideways": lambda image, path: image.rotate(90, expand=True).save(path, "PNG"),
    "16 bits": lambda image, path: Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257).save(
        path, "PNG"
    ),
    "cmyk": lambda image, path: image.convert("CMYK").save(path, "JPEG"),
    "palette": lambda image, path: image.save(path, "GIF"),
    "huge": lambda image, path: image.resize((image.width * 7, image.height * 7)).save(path, "JPEG"),
} | {form: lambda image, path, form=form: image.save(path, form) for form in ("WEBP", "BMP", "TIFF")}


@pytest.mark.parametrize("how", SAVERS)
def test_a_picture_reads_the_same_however_it_was_saved(examples, tmp_path, how):
    path = tmp_path / "моя схема.txt"
    SAVERS[how](Image.open(examples / "amplifier.png"), path)
    assert_reads_as(path, "amplifier.png")


def test_boxes_are_in_pixels_of_the_upright_original(examples, tmp_path):
    SAVERS["huge"](Image.open(examples / "amplifier.png"), tmp_path / "huge.jpg")
    small, huge = (load(path).by_name["Q1"].box for path in (examples / "amplifier.png", tmp_path / "huge.jpg"))
    assert np.divide(huge, 7) == pytest.approx(small, abs=8)


@pytest.mark.parametrize("turns", [1, 3])
def test_boxes_on_a_sideways_page_are_where_it_shows_them(examples, tmp_path, turns):
    image = Image.open(examples / "amplifier.png")
    image.rotate(90 * turns, expand=True).save(tmp_path / "turned.png")
    left, top, right, bottom = load(examples / "amplifier.png").by_name["Q1"].box
    width, height = image.size
    expected = (
        (top, width - right, bottom, width - left) if turns == 1 else (height - bottom, left, height - top, right)
    )
    assert load(tmp_path / "turned.png").by_name["Q1"].box == pytest.approx(expected, abs=8)


NOT_CIRCUITS = {
    "blank": lambda: np.full((600, 800, 3), 255, np.uint8),
    "one pixel": lambda: np.zeros((1, 1, 3), np.uint8),
    "a sliver": lambda: np.zeros((2, 3000, 3), np.uint8),
    "noise": lambda: np.random.default_rng(0).integers(0, 256, (600, 800, 3), np.uint8),
    "portrait": data.astronaut,
    "prose": data.page,
    "handwriting": data.text,
    "coins": data.coins,
} | {f"doodle {seed}": lambda seed=seed: render(non_circuit(Random(seed), True), Fonts())[0] for seed in range(5)}


@pytest.mark.parametrize("what", NOT_CIRCUITS)
def test_no_circuit_is_invented(tmp_path, what):
    Image.fromarray(NOT_CIRCUITS[what]()).save(tmp_path / "other.png")
    with pytest.raises(UnreadableInput, match="does not show a circuit"):
        load(tmp_path / "other.png")


def test_a_picture_past_the_limit_is_refused(tmp_path):
    Image.new("1", (20_000, 10_000)).save(tmp_path / "vast.png")
    with pytest.raises(UnreadableInput, match="megapixels"):
        load(tmp_path / "vast.png")


@pytest.mark.parametrize(
    ("text", "kind", "name", "value"),
    [
        ("R1=2kΩ", "resistor", "R1", 2000), ("4k7", "resistor", None, 4700), ("1M", "resistor", None, 1e6),
        ("1F", "capacitor", None, 1), ("3mH", "capacitor", None, None), ("v1(t)", "voltage_source", "v1(t)", None),
        ("4Ω", "inductor", None, None),
    ],
)  # fmt: skip
def test_a_label_means_what_fits_its_part(text, kind, name, value):
    [meaning] = meanings(text, kind)
    assert (meaning.name, meaning.value) == (name, value)


def test_a_marked_voltage_is_not_a_resistors_name():
    assert meanings("v3", "resistor") == ()


def test_the_manifest_matches_the_weights():
    sums = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in weights.FOLDER.glob("*.onnx")}
    assert json.loads((weights.FOLDER / "manifest.json").read_text())["sha256"] == sums and len(sums) == 3
