import subprocess

import pytest
from circuits import AMPLIFIER, DIVIDER, chances, circuit, random_circuit, text_of, with_kind
from hypothesis import given
from wiresight.tools import diff, load, read_netlist, write_netlist
from wiresight.tools.circuit import KINDS, Circuit
from wiresight.tools.errors import UnreadableInput
from wiresight.tools.loading import with_models

CLEAN = "V1 in 0 5\nR1 in out 4.7k\nC1 out 0 10µ\n"


@given(chances)
def test_writing_then_reading_gives_the_same_circuit(chance):
    original = random_circuit(chance, list(KINDS), (1.0, 4.7e-9, 1 / 3, None))
    read = read_netlist(write_netlist(original))
    fields = {
        "name",
        "kind",
        "value",
        "pins",
        "waveform",
        "control",
        "parameters",
        "model",
        "model_parameters",
    }
    assert [p.model_dump(include=fields) for p in read.parts] == [p.model_dump(include=fields) for p in original.parts]


@given(chances)
def test_json_gives_back_the_same_circuit(chance):
    original = random_circuit(chance, list(KINDS))
    assert Circuit.model_validate_json(original.model_dump_json()) == original


def test_format_1_json_still_opens(saved):
    stored = """{"format": 1, "source": "divider.jpg", "parts": [{"name": "R1", "label": "R1", "kind": "resistor",
    "value": 4700.0, "text": "4k7", "pins": {"a": "n1", "b": "0"}, "box": [120, 40, 180, 62]}],
    "doubts": [{"message": "R1's value may be 4k7 or 47k.", "parts": ["R1"]}]}"""
    read = load(saved(stored, "old.json"))
    assert (read.parts[0].value, read.parts[0].box, read.doubts[0].parts) == (
        4700,
        (120, 40, 180, 62),
        ("R1",),
    )


def test_an_exported_deck_runs_in_plain_ngspice(saved):
    drawn = with_kind(circuit(AMPLIFIER), "C_sense", "resistor", "a=vcc b=+5V", value=100).with_rail("+5V", 5)
    drawn = with_kind(drawn, "U1", "opamp", "in+=c in-=o out=o v+=vcc v-=0")
    drawn = with_kind(drawn, "v1(t)", "led", "anode=e cathode=0")
    done = subprocess.run(["ngspice", "-b", saved(write_netlist(drawn))], capture_output=True, text=True)
    assert done.returncode == 0 and "rror" not in done.stderr
    assert ["p5v", "5.000000e+00"] in [line.split() for line in done.stdout.splitlines()]
    read = read_netlist(write_netlist(drawn))
    assert diff(drawn, read).same and read.by_name["C_sense"].kind == "resistor"


def test_a_missing_value_is_never_exported_as_a_number(saved):
    text = write_netlist(circuit("V1 a 0 1 | R1 a 0 R"))
    assert subprocess.run(["ngspice", "-b", saved(text)], capture_output=True).returncode != 0
    assert read_netlist(text).by_name["R1"].value is None


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "A filter with a load\n" + CLEAN,
        "RC low pass filter\n" + CLEAN + ".end\n",
        ("* LTspice\n" + CLEAN + ".tran 1m\n.backanno\n.end\n").encode("utf-16-le"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n  v1\tIN  GND dc 5V ; supply\n\nr1 in OUT\n+ 4K7\nC1 out 0 10uF $ load\n",
        ".title KiCad schematic\nV1 Net-(R1-Pad1) GND DC 5\nR1 Net-(R1-Pad1) /Vout 4,7k\nC1 /Vout GND 10u\n",
        "* t\n.param half = 2.35k c=10u\nV1 in 0 5\nR1 in out {2 * half}\nC1 out 0 'c'\n",
        "* t\nV1 in 0 5\nX§U2 in out rc r=4.7k\n.subckt rc a b params: r=1\nR1 a b {r}\nC1 b 0 10u\n.ends\n",
    ],
)
def test_files_as_people_save_them_read_like_a_clean_one(saved, content):
    assert diff(circuit("V1 in 0 5 | R1 in out 4700 | C1 out 0 1e-5"), load(saved(content))).same


def test_kinds_follow_from_models_and_waveforms():
    read = circuit(
        "Q1 c b e 0 2N2222 | Q2 c b e 2N3906 | D1 a 0 Z | D2 a 0 RedLED | D3 a 0 1N4148 | M1 d g 0 0 P1"
        " | V1 a 0 SINE(0 1 1k) | XU1 a b c d e LM741 | .model Z D(BV=5.1) | .model P1 VDMOS(pchan Vto=-2 mfg=X)"
    )
    assert [part.kind for part in read.parts] == "npn pnp zener led diode pmos ac_voltage_source opamp".split()
    assert read.parts[0].model == "2N2222" and read.parts[6].waveform.arguments == (0, 1, 1000)


def test_what_is_left_out_or_surprising_is_noted():
    notes = " ".join(circuit("R1 a 0 1M | .include other.lib | .control | shell ls | .endc").notes)
    assert ".include and .control" in notes and "R1's 1M means milliohms" in notes


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (DIVIDER + " | R3 out", "line 5: cannot read R3"),
        (DIVIDER + " | R1 out 0 1k", "line 5: there is already a part named R1"),
        ("R1 a 0 6.8 k", "line 2.*without spaces"),
        ("R1 a 0 {1/0}", "line 2.*cannot be worked out"),
        ("R1 a 0 {x} | .param x={x+1}", "line 2"),
        ("R1 a 0 {open('f')}", "line 2"),
        ("X1 a s | .subckt s a | X1 a s | .ends", "line 4.*contains itself"),
        (".subckt s a | R1 a 0 1", "no .ends"),
        ("F1 a 0 Vx 2", "follows Vx, which is missing"),
    ],
)
def test_errors_name_the_line_and_the_cause(lines, reason):
    with pytest.raises(UnreadableInput, match=reason):
        circuit(lines)


def test_a_netlist_that_expands_past_the_limit_is_refused():
    levels = [f".subckt s{n} a | X1 a s{n + 1} | X2 a s{n + 1} | .ends" for n in range(60)]
    with pytest.raises(UnreadableInput, match="50,000 parts"):
        circuit(" | ".join(["X0 a s0", *levels, ".subckt s60 a | R1 a 0 1 | .ends"]))


def test_a_netlist_past_the_size_limit_is_refused(saved):
    with pytest.raises(UnreadableInput, match="10 MB"):
        load(saved(text_of(DIVIDER) + "*" * 10_000_000))


@pytest.mark.parametrize(
    "title", ["Circuit for problem 3", "Lab 1 part 2", "Common emitter amplifier 2", "Full wave rectifier 12V", "RC"]
)
def test_a_title_is_not_a_part(title):
    assert len(read_netlist(f"{title}\n{CLEAN}").parts) == 3


@pytest.mark.parametrize("first", ["Vsupply in 0 PULSE(0 1 0)", "Rsource out in {r}", "R9 x in 5"])
def test_a_first_part_is_not_a_title(first):
    assert len(read_netlist(f"{first}\n{CLEAN}").parts) == 4


def test_polarity_comes_from_the_model_or_the_part_number_or_is_doubted():
    read = circuit(
        "Q1 c b e PN2222A | Q2 c b e BC857 | Q3 c b e A | Q4 c b e XYZ | .model A ako:B | .model B PNP(BF=9)"
    )
    assert [part.kind for part in read.parts[:3]] == ["npn", "pnp", "pnp"]
    assert [doubt.parts for doubt in read.doubts] == [("Q4",)]


def test_a_model_file_gives_parts_their_models(saved):
    models = saved('* from the maker\n.model XYZ PNP(BF=77 mfg="Some One")\n', "xyz.lib")
    modelled = with_models(circuit("Q1 c b e xyz"), models)
    assert (modelled.parts[0].kind, modelled.parts[0].model_parameters, modelled.doubts) == ("pnp", {"bf": 77}, ())
    with pytest.raises(UnreadableInput, match="models but no parts"):
        load(models)
