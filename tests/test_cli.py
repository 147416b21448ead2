import json
import subprocess
import sys
from pathlib import Path

import pytest
from circuits import DIVIDER, text_of
from PIL import Image
from pytest import approx
from typer.testing import CliRunner
from wiresight.ui.cli import app


def wiresight(*arguments):
    command = [Path(sys.executable).with_name("wiresight"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8")


def in_process(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_parse_prints_a_line_a_file_and_goes_on_after_a_failure(examples, tmp_path):
    done = in_process("parse", "missing.png", examples / "amplifier.png", "--overlay", "--overlay-folder", tmp_path)
    failed, read = json_lines(done.stdout)
    assert done.exit_code == 1 and failed == {"source": "missing.png", "error": "missing.png does not exist."}
    assert read["format"] == 1 and {"name", "label", "kind", "value", "text", "pins", "box"} <= read["parts"][0].keys()
    assert Image.open(tmp_path / "amplifier.overlay.png").width == 1200


def test_several_circuits_are_told_of_and_one_is_chosen(two_circuits, examples, tmp_path):
    assert "2 separate circuits" in in_process("parse", two_circuits).stderr
    chosen = f"{two_circuits}#circuit=2"
    assert in_process("diff", chosen, examples / "amplifier.png").exit_code == 0
    assert in_process("parse", chosen, "--overlay", "--overlay-folder", tmp_path).exit_code == 0
    assert (tmp_path / "both.overlay.png").exists()


def test_an_exported_netlist_matches_its_picture(examples, saved):
    exported = in_process("parse", examples / "amplifier.png", "--format", "spice").stdout
    assert in_process("diff", examples / "amplifier.png", saved(exported)).exit_code == 0


@pytest.mark.parametrize("what", ["missing", "empty", "truncated", "blank", "prose", "binary", "json", "folder"])
def test_a_bad_file_gets_one_line_and_a_failing_exit(examples, tmp_path, what):
    path = tmp_path / "input.png"
    contents = {
        "empty": b"",
        "truncated": (examples / "amplifier.png").read_bytes()[:3000],
        "prose": b"Dear all,\nthe meeting is on Monday.\nBye\n",
        "binary": bytes(range(256)) * 9,
        "json": b'{"parts": 3}',
    }
    if what in contents:
        path.write_bytes(contents[what])
    elif what == "blank":
        Image.new("RGB", (640, 480), "white").save(path)
    elif what == "folder":
        path.mkdir()
    done = wiresight("ask", path, "-q", "how many resistors are there?")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (
        1,
        "",
        1,
    ) and "input.png" in done.stderr


def test_ask_prints_a_line_a_turn(saved):
    done = in_process("ask", saved(text_of(DIVIDER)), "-q", "current through R1", "-q", "and R2?", "--json")
    assert [(line["status"], line["value"], line["unit"]) for line in json_lines(done.stdout)] == [
        ("answered", approx(0.002), "A")
    ] * 2


def test_a_batch_gives_each_items_last_turn(saved):
    item = {"files": [str(saved(text_of(DIVIDER)))], "turns": ["R1 is 8k", "voltage at out"]}
    lines = [json.dumps(item), "not json", "", json.dumps(item | {"files": ["gone.png"]})]
    done = in_process("ask", "--batch", saved("\n".join(lines), "items.jsonl"))
    assert [(line["status"], line["value"]) for line in json_lines(done.stdout)] == [
        ("answered", approx(4)),
        ("error", None),
        ("error", None),
    ]


def test_diff_exits_0_1_or_2(saved):
    first, second = saved(text_of(DIVIDER)), saved(text_of(DIVIDER.replace("4k", "5k")), "other.cir")
    assert [in_process("diff", first, other).exit_code for other in (first, second, "gone.cir")] == [0, 1, 2]
    assert json.loads(in_process("diff", first, second, "--json").stdout)["differences"][0]["change"] == "value"


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ("", "V(out): 8 V"),
        ("op -p I(R1) --set R1=8k", "I(R1): 1 mA"),
        ("sweep -p V(out) --part V1 --to 3", "V(out) at V1 = 3: 2 V"),
        ("ac -p V(out)", "cutoff 1: 119.4 Hz"),
        ("phasor -p V(out) --set V1.ac=3 --at 119.366Hz", "phase: -45 deg"),
        ("impedance -p V(in) --without V1 --at 1MHz", "impedance: 2 kΩ"),
        ("step -p V(out)", "time constant: 1.333 ms"),
        ("transient -p V(C1) --set C1.ic=8 --at 1ms", "V(out) at 1 ms: 8 V"),
        ("thevenin -p V(out) --without R2", "Norton current: 6 mA"),
        ("find -p V(out) --part R2 --to 6V", "R2: 2 kΩ"),
        ("formula -p V(out) --without C1", "formula: Vout = R2·V1/(R1+R2)"),
    ],
)
def test_each_analysis_runs_from_the_command_line(saved, arguments, line):
    done = in_process("simulate", saved(text_of(DIVIDER + " | C1 out 0 1u")), *arguments.split())
    assert line in done.stdout.splitlines()


def test_a_circuit_that_cannot_be_simulated_gets_one_line(saved):
    done = wiresight("simulate", saved(text_of("V1 a 0 1 | L1 a 0 1m")))
    assert (done.returncode, done.stderr) == (
        1,
        "V1 and L1 form a loop with no resistance, so there is no DC solution.\n",
    )


def test_an_impedance_states_its_assumptions(saved):
    file = saved("V1 in 0 5\nR1 in a 1k\nD1 a 0 unheard_of")
    simulated = in_process("simulate", file, "impedance", "-p", "V(a,0)", "--at", "1k").stdout
    asked = in_process("ask", file, "-q", "What is the impedance between a and ground at 1 kHz?").stdout
    assert "D1" in simulated.partition("Assumed")[2] and "D1" in asked.partition("Assumed")[2]
