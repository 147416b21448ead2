import pytest
from hypothesis import given, strategies
from wiresight.tools.circuit.values import engineering, read_spice, read_written


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("4k7", 4700, ""), ("4R7", 4.7, "Ω"), ("4,7k", 4700, ""), ("1M", 1e6, ""), ("1MΩ", 1e6, "Ω"),
        ("1F", 1, "F"), ("1\u03bc", 1e-6, ""), ("1\u00b5", 1e-6, ""), ("330R", 330, "Ω"), ("6.8 k", 6800, ""),
        ("10m", 0.01, ""), (".01µF", 1e-8, "F"), ("2u2", 2.2e-6, ""), ("5V1", 5.1, "V"), ("1,000 ohms", 1000, "Ω"),
        ("0,150 A", 0.15, "A"), ("1meg", 1e6, ""), ("−12 V", -12, "V"), ("2 milliamps", 0.002, "A"),
        ("10\u2126", 10, "Ω"), ("5ms", 0.005, "s"), ("1 kHz", 1000, "Hz"),
    ],
)  # fmt: skip
def test_values_read_as_people_mean_them(text, value, unit):
    assert read_written(text) == (value, unit)


@pytest.mark.parametrize("text", ["R", "R1", "2N3904", "1.2k3", "", "4k7k", "10MF"])
def test_other_text_is_no_value(text):
    assert read_written(text) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1M", 1e-3),
        ("1F", 1e-15),
        ("1Meg", 1e6),
        ("4k7", 4700),
        ("4R7", 4.7),
        ("1\u03bc", 1e-6),
        ("10uF", 1e-5),
    ],
)
def test_spice_files_keep_spice_meanings(text, value):
    assert read_spice(text) == value


@given(strategies.floats(1e-12, 1e11), strategies.sampled_from("VAΩH"))
def test_what_is_shown_reads_back(value, unit):
    assert read_written(engineering(value, unit)) == (pytest.approx(value, rel=1e-3), unit)
