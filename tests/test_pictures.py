import json
import struct
from pathlib import Path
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
from wiresight.tools.circuit.model import Doubt
from wiresight.tools.errors import UnreadableInput
from wiresight.tools.markup import backdrop_of, lay_out
from wiresight.tools.parser import picture
from wiresight.tools.parser.grammar import meanings
from wiresight.tools.parser.ink import ink_of
from wiresight.training.manifest import checksums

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


def saved_with_exif(image, path, orientation=6, form="JPEG"):
    exif, turn = Image.Exif(), Image.Transpose
    exif[0x0112] = orientation
    stored = [turn.FLIP_LEFT_RIGHT, turn.ROTATE_180, turn.FLIP_TOP_BOTTOM, turn.TRANSPOSE, turn.ROTATE_90]
    image.transpose([*stored, turn.TRANSVERSE, turn.ROTATE_270][orientation - 2]).save(path, form, exif=exif)


def saved_with_odd_exif(image, path):
    """Sideways, and with its resolution as text."""
    tags = struct.pack("<HHI4sHHI4s", 274, 3, 1, b"\6", 282, 2, 3, b"72")
    image.rotate(90, expand=True).save(path, "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\2\0" + tags + bytes(4))


def deep(image, top, dtype=np.uint16):
    return Image.fromarray((np.asarray(image.convert("L")) / 255 * top).astype(dtype))


def transparent(image, path):
    clear = Image.new("RGBA", image.size, "black")
    clear.putalpha(ImageOps.invert(image.convert("L")))
    clear.save(path, "PNG")


def small_on_a_large_page(image, path):
    page = Image.new("RGB", (3200, 2400), "white")
    page.paste(image, (1900, 300))
    page.save(path, "PNG")


SAVERS = {
    "exif": saved_with_exif,
    "heic": lambda _, path: path.write_bytes((Path(__file__).parent / "samples/amplifier.heic").read_bytes()),
    "transparent": transparent,
    "large page": small_on_a_large_page,
    "sideways": lambda image, path: image.rotate(90, expand=True).save(path, "PNG"),
    "upside down": lambda image, path: image.rotate(180).save(path, "PNG"),
    "16 bits": lambda image, path: deep(image, 65535).save(path, "PNG"),
    "cmyk": lambda image, path: image.convert("CMYK").save(path, "JPEG"),
    "palette": lambda image, path: image.save(path, "GIF"),
    "huge": lambda image, path: image.resize((image.width * 7, image.height * 7)).save(path, "JPEG"),
} | {form: lambda image, path, form=form: image.save(path, form) for form in ("WEBP", "BMP", "TIFF", "PDF")}


@pytest.mark.parametrize("how", SAVERS)
def test_a_picture_reads_the_same_however_it_was_saved(examples, tmp_path, how):
    path = tmp_path / "моя схема.txt"
    SAVERS[how](Image.open(examples / "amplifier.png"), path)
    assert_reads_as(path, "amplifier.png")


SAME_PIXELS = {
    f"{form} orientation {n}": lambda image, path, n=n, form=form: saved_with_exif(image, path, n, form)
    for n in range(2, 9)
    for form in ("JPEG", "TIFF")
} | {
    "odd EXIF": saved_with_odd_exif,
    "12 bits of 16": lambda image, path: deep(image, 4095).save(path, "PNG"),
    "big-endian": lambda image, path: deep(image, 65535, ">u2").save(path, "TIFF"),
    "floats": lambda image, path: deep(image, 1, np.float32).save(path, "TIFF"),
    "BigTIFF": lambda image, path: image.save(path, "TIFF", big_tiff=True),
    "clear palette": lambda image, path: image.convert("L").convert("P").save(path, "PNG", transparency=255),
    "a photo with a preview": lambda image, path: image.save(path, "MPO", save_all=True, append_images=[image]),
}


@pytest.mark.parametrize("how", SAME_PIXELS)
def test_a_picture_opens_as_the_same_pixels(examples, tmp_path, how):
    image = Image.open(examples / "amplifier.png").convert("RGB")
    SAME_PIXELS[how](image, tmp_path / "saved")
    opened = picture.open_picture(tmp_path / "saved")
    assert opened.pages == 1 and np.abs(opened.rgb - np.asarray(image, float)).mean() < 1


@pytest.mark.parametrize("form", ["PDF", "TIFF"])
def test_a_page_is_chosen(examples, tmp_path, form):
    path, pages = tmp_path / "sheet", [Image.open(examples / "amplifier.png").convert("RGB")]
    Image.new("RGB", (600, 800), "white").save(path, form, save_all=True, append_images=pages)
    with pytest.raises(UnreadableInput, match="Page 1 of 2 in sheet does not show a circuit.*#page=2"):
        load(path)
    with pytest.raises(UnreadableInput, match="no page 3; it has 2"):
        load(f"{path}#page=3")
    assert_reads_as(f"{path}#page=2", "amplifier.png")


def test_one_of_two_circuits_is_chosen(two_circuits):
    assert load(two_circuits).excerpt.circuits == 2
    for number in (1, 2):
        chosen = load(f"{two_circuits}#circuit={number}")
        assert sorted(chosen.by_name) == ["Q1", "R1", "R2", "R3", "R4", "V1"]
        assert not diff(circuit(DRAWN["amplifier.png"]), chosen).differences
        assert (chosen.part("V1").box[0] > 864) == (number == 2)
    with pytest.raises(UnreadableInput, match="no circuit 3"):
        load(f"{two_circuits}#circuit=3")


@pytest.mark.parametrize("name", DRAWN)
def test_one_circuit_offers_no_choice_and_its_tags_cover_nothing(examples, name):
    read = load(examples / name)
    doubted = read.changed(doubts=[Doubt(message="Here.", at=read.part("R1").pin_points["a"])])
    layout = lay_out(doubted, backdrop := backdrop_of(read, examples / name))
    covered = (backdrop.inked > 0.4).astype(int)
    for mark in (*layout.parts, *layout.nets, *layout.doubts):
        left, top, right, bottom = (edge // 4 for edge in mark.tag.box)
        covered[top:bottom, left:right] += 1
    assert read.excerpt is None and covered.max() == 1
    assert np.reshape(layout.doubts[0].ring, (2, 2)).mean(axis=0) == pytest.approx(
        backdrop.placed(*doubted.doubts[0].at)
    )


def test_a_damaged_or_slow_pdf_is_refused(examples, saved, tmp_path, monkeypatch):
    with pytest.raises(UnreadableInput, match="damaged or password-protected"):
        load(saved(b"%PDF-1.4 and no more"))
    Image.open(examples / "amplifier.png").save(tmp_path / "slow.pdf")
    monkeypatch.setattr(picture, "PDF_SECONDS", 0)
    with pytest.raises(UnreadableInput, match="over the limit of 0 s"):
        load(tmp_path / "slow.pdf")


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


def test_a_picture_at_the_limit_opens(tmp_path):
    Image.new("1", (20_000, 10_000)).save(tmp_path / "vast.png")
    assert picture.open_picture(tmp_path / "vast.png").rgb.shape == (1200, 2400, 3)


def test_a_picture_past_a_limit_is_refused_undecoded(tmp_path, saved):
    Image.new("1", (20_000, 10_001)).save(tmp_path / "vast.png")
    Image.new("RGB", (8, 8)).save(tmp_path / "small.pdf")
    claims_more = (tmp_path / "small.pdf").read_bytes().replace(b"/Width 8", b"/Width 20000")
    for cut_off in ((tmp_path / "vast.png").read_bytes()[:200], claims_more.replace(b"/Height 8", b"/Height 10001")):
        with pytest.raises(UnreadableInput, match="limit of 200 megapixels"):
            load(saved(cut_off))
    with pytest.raises(UnreadableInput, match="limit of 50 MB"):
        load(saved(b"%PDF-".ljust(50_000_001)))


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
    sums = checksums(weights.FOLDER)
    assert json.loads((weights.FOLDER / "manifest.json").read_text())["sha256"] == sums and "page.onnx" in sums


def test_blue_squares_on_the_paper_fade_and_the_pen_does_not(examples):
    photo = np.array(Image.open(examples / "divider-sketch.jpg").convert("RGB"))
    is_line = (np.indices(photo.shape[:2]) % 24 < 2).any(axis=0)
    tints = (0.6, 0.75, 0.95), (0.72, 0.72, 0.72)
    blue, grey = (ink_of((photo * np.where(is_line[..., None], tint, 1)).astype(np.uint8)) for tint in tints)
    plain = ink_of(photo)
    assert blue[is_line & (plain < 30)].mean() < 0.65 * grey[is_line & (plain < 30)].mean()
    assert blue[plain > 200].mean() > 150
