import re
import shlex

import pytest
from manual import ROOT, blocks
from test_cli import in_process
from wiresight.agent import Conversation
from wiresight.tools.circuit import Circuit


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(blocks("commands.md", "python")[0])
    assert "V1/(R1+R2)" in capsys.readouterr().out


def test_the_json_example_opens():
    assert Circuit.model_validate_json(blocks("formats.md", "json")[0]).parts[0].value == 4700


def test_every_example_question_is_answered(examples):
    rows = [line for line in (ROOT / "docs/questions.md").read_text(encoding="utf-8").splitlines() if line[:1] == "|"]
    questions = [text for text in re.findall("`(.+?)`", " ".join(rows)) if not re.match("WIRESIGHT_|http", text)]
    conversation = Conversation(examples / "amplifier.png")
    assert len(questions) > 15
    assert [question for question in questions if conversation.ask(question).status != "answered"] == []


def test_the_readmes_example_gives_what_it_shows(monkeypatch):
    monkeypatch.chdir(ROOT)
    command, shown = blocks("../README.md", "console")[0].split("\n", 1)
    assert in_process(*shlex.split(command)[2:]).stdout == shown


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "weights/README.md", *sorted(ROOT.glob("docs/*.md"))])
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        assert (target := page.parent / file if file else page).exists(), file
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-").lower() for text in headings]
