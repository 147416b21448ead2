import json
import re
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from manual import ROOT, blocks
from PIL import Image
from stand_ins import vision_server
from test_cli import in_process, json_lines
from wiresight.evals.harness import parser
from wiresight.evals.harness.netlists import read_nets
from wiresight.evals.harness.question_sets import QuestionSet
from wiresight.evals.speed import features, inputs
from wiresight.serving.model import Mllm
from wiresight.tools import WiresightError, diff, read_netlist


def figures(*arguments):
    return json.loads(in_process("eval", *arguments, "--json").stdout)


def lines_of(path):
    return json_lines(Path(path).read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def folder(examples, tmp_path):
    (tmp_path / "set/images").mkdir(parents=True)
    shutil.copy(examples / "divider-sketch.jpg", "set/images/divider.jpg")
    Path("set/circuits.nets").write_text(blocks("harness.md", "text")[0], encoding="utf-8")
    return Path("set")


@pytest.fixture
def counts(saved):
    """Six questions, whose two pictures take turns."""
    for shade in (0, 1):
        Image.new("L", (40, 30), 200 + shade).save(f"{shade}.png")
    asked = [{"picture": f"{n % 2}.png", "question": f"How many <b>parts</b>, {n}?", "answer": n % 4} for n in range(6)]
    return saved("\n".join(map(json.dumps, asked)), "counts.jsonl")


def commonest(questions, *options):
    return figures("qa", questions, "--answerer", "commonest", "--out", "out.jsonl", "--workers", 0, *options)


def test_the_manuals_commands_run():
    with vision_server(lambda _: "The final answer is: A") as (url, _):
        for line in "".join(blocks("harness.md", "sh")).replace("http://127.0.0.1:8000/v1", url).splitlines():
            quickly = ["--workers", 0] * (" qa " in line or " parser " in line)
            assert in_process(*shlex.split(line)[1:], *quickly).exit_code == 0, line
    assert figures("compare", "tools.jsonl", "vision.jsonl")["figures"]["all"]["total_count"]["value"] > 50
    tables = figures("report", "parser.jsonl")["figures"]
    assert tables["detector"]["map_50"]["value"] > 70 and tables["terminal pairs"]["f1"]["value"] > 70
    assert "data:image/jpeg" in Path("commonest.html").read_text(encoding="utf-8")
    Path("shown.jsonl").write_text(blocks("harness.md", "json")[0])
    assert [(asked.task, asked.answer) for _, asked in next(iter(QuestionSet(Path("shown.jsonl"))))] == [
        ("type_count", "2"),
        ("judgement", "B"),
    ]


def test_the_command_pages_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    done = in_process(*shlex.split(blocks("commands.md", "sh")[0])[1:])
    assert [len(circuit["parts"]) for circuit in json_lines(done.stdout)] == [6, 6]


def test_the_parser_is_scored_and_a_crash_is_a_miss(folder, monkeypatch):
    for name in ("wrong", "crash"):
        shutil.copy(folder / "images/divider.jpg", folder / f"images/{name}.jpg")
    right = (folder / "circuits.nets").read_text(encoding="utf-8")
    others = right.replace("divider", "wrong").replace("R1", "<R7>") + right.replace("divider", "crash")
    (folder / "circuits.nets").write_text(right + others, encoding="utf-8")
    real = parser.Parse.of
    monkeypatch.setattr(parser.Parse, "of", lambda path: 1 / 0 if path.stem == "crash" else real(path))
    summary = figures("parser", folder, "--out", "out.jsonl", "--workers", 0, "--html", "report.html")
    shares = {name: round(row["value"]) for name, row in summary["figures"]["pictures"].items()}
    assert (summary["errors"], shares["strict"], shares["text"], shares["wiring"]) == (1, 33, 33, 67)
    assert round(summary["figures"]["funnel"]["correct"]["value"]) == 67
    report = Path("report.html").read_text(encoding="utf-8")
    assert report.count("<img") == 2 and "should be &lt;R7&gt;" in report and "ZeroDivisionError" in report


def test_a_published_netlist_is_matched_by_its_wiring(folder):
    devices = [("Voltage", "Positive", "Negative", "ab"), ("Res", "Pos", "Neg", "bc"), ("Res", "Pos", "Neg", "ac")]
    listed = [{"component_type": kind, "port_connection": {p: nets[0], n: nets[1]}} for kind, p, n, nets in devices]
    (folder / "published").mkdir()
    (folder / "published/divider.json").write_text(json.dumps({"ckt_netlist": listed}, indent=1))
    published = figures("parser", folder, "--out", "out.jsonl", "--workers", 0)["figures"]["published"]
    assert published["exact"]["value"] == 100


def test_questions_follow_the_seed_and_the_counts_and_overwrite_nothing(folder):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        each = "--each", "type_count=0", "--each", 5
        in_process("eval", "questions", folder, "--out", name, "--seed", seed, *each)
    assert lines_of("a") == lines_of("b") != lines_of("c")
    assert [line["task"] for line in lines_of("a")] == ["total_count", "element_class", "element_class"]
    with pytest.raises(WiresightError, match="is there already"):
        in_process("eval", "questions", folder, "--out", "a")


def test_a_run_goes_on_from_any_cut(counts):
    summary, whole = commonest(counts), (out := Path("out.jsonl")).read_bytes()
    marks = [(line["item"], line["right"]) for line in lines_of(out)]
    assert marks == [(0, True), (2, False), (4, True), (1, False), (3, False), (5, False)]
    first = whole.index(b"\n")
    for kept in (whole[:3], whole[:first], whole[: first + 1], whole[: first + 40], whole[:-2], whole[first + 1 :]):
        out.write_bytes(kept)
        assert commonest(counts) == summary and out.read_bytes().count(b"\n") == 6
    out.write_bytes(whole.replace(b'"right":false', b'"right":true'))
    assert commonest(counts)["figures"]["all"]["total_count"]["value"] == 100  # nothing was asked again


def test_other_settings_items_or_files_are_refused_and_left_alone(counts, saved):
    commonest(counts)
    before = Path("out.jsonl").read_bytes()
    with pytest.raises(WiresightError, match=r"answerer commonest \(now tools\)"):
        figures("qa", counts, "--out", "out.jsonl")
    Image.new("L", (40, 30)).save("0.png")
    with pytest.raises(WiresightError, match="another run, with items"):
        commonest(counts)
    with pytest.raises(WiresightError, match="not a result"):
        commonest(counts, "--out", notes := saved("my notes", "notes.txt"))
    commonest(counts, "--out", "other.jsonl")
    with pytest.raises(WiresightError, match="cannot be paired"):
        figures("compare", "out.jsonl", "other.jsonl")
    assert Path("out.jsonl").read_bytes() == before and notes.read_text() == "my notes"


def test_a_served_model_is_prompted_capped_and_charged_for_a_failed_request(counts):
    options = "--answerer", "vision", "--model", "any", "--max-tokens", 7, "--out", "out.jsonl", "--workers", 0
    with vision_server(lambda text: None if "4?" in text else "<script>zero</script>") as (url, requests):
        summary = figures("qa", counts, *options, "--url", url, "--html", "report.html")
    assert summary["errors"] == 1 and [line["item"] for line in lines_of("out.jsonl") if line["right"]] == [0]
    assert requests[-1]["max_completion_tokens"] == 7 and "The final answer is:" in str(requests[-1]["messages"])
    assert not re.search("<script|<b>", Path("report.html").read_text(encoding="utf-8"))
    with vision_server(lambda _: None) as (url, _), pytest.raises(WiresightError, match="refused by its server"):
        figures("qa", counts, *options, "--url", url, "--out", "none.jsonl")


def test_a_model_in_process_sees_each_pictures_questions_together(counts, monkeypatch):
    seen = []

    def reply(picture, question, most):
        seen.append((picture.getpixel((0, 0))[0], question[-2], most))
        return "The final answer is: 1"

    monkeypatch.setattr(Mllm, "in_process", lambda _: SimpleNamespace(reply=reply))
    summary = figures("qa", counts, "--answerer", "mllm", "--max-tokens", 9, "--out", "out.jsonl", "--workers", 0)
    assert seen == [(200 + int(n) % 2, n, 9) for n in "024135"]
    assert round(summary["figures"]["all"]["total_count"]["value"]) == 33


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_read_the_same_as_windows_saves_them(counts, folder, encoding):
    def read():
        return QuestionSet(counts).digest(), list(read_nets(folder / "circuits.nets"))

    before = read()
    for file in (counts, folder / "circuits.nets"):
        file.write_bytes(("\r\n" + file.read_text(encoding="utf-8").replace("\n", " \r\n\r\n")).encode(encoding))
    assert read() == before


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("resistor R1 1k a=1 b=2", "line 1: the first line"),
        ("@ images/divider.jpg\nresister R1 1k a=1 b=2", "line 2: resister is not a kind"),
        ("@ images/divider.jpg\ndiode D1 - a=1 b=2", "takes the pins anode, cathode"),
        ("@ images/divider.jpg\nresistor R1 1 k a=1 b=2", "KIND NAME VALUE"),
        ("@ images/divider.jpg", "no parts"),
        ("@ gone.png\nresistor R1 1k a=1 b=2", "gone.png, which is not there"),
    ],
)
def test_a_bad_reference_is_named_before_anything_is_written(folder, text, reason):
    (folder / "circuits.nets").write_text(text)
    with pytest.raises(WiresightError, match=reason):
        figures("parser", folder, "--out", "out.jsonl")
    assert not Path("out.jsonl").exists()


def test_the_benchmarks_networks_suit_every_feature(saved):
    first, second = (inputs.network(5, 0, disguise) for disguise in (False, True))
    assert len(read_netlist(first).parts) == 5 and len(diff(read_netlist(first), read_netlist(second)).differences) == 1
    timed = {name: features.in_python(name, saved(first), 1) for name in features.FEATURES}
    assert not any(ways["Python"].note for ways in timed.values()) and timed["sweep"]["bare ngspice"].ms > 0
