import re
from pathlib import Path

from wiresight.agent import Conversation
from wiresight.tools.circuit import Circuit

ROOT = Path(__file__).parent.parent


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)[1]


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(block("commands.md", "python"))
    assert "V1/(R1+R2)" in capsys.readouterr().out


def test_the_json_example_opens():
    assert Circuit.model_validate_json(block("formats.md", "json")).parts[0].value == 4700


def test_every_example_question_is_answered(examples):
    rows = [line for line in (ROOT / "docs/questions.md").read_text(encoding="utf-8").splitlines() if line[:1] == "|"]
    questions = [text for text in re.findall("`(.+?)`", " ".join(rows)) if not re.match("WIRESIGHT_|http", text)]
    conversation = Conversation(examples / "amplifier.png")
    assert len(questions) > 15
    assert [question for question in questions if conversation.ask(question).status != "answered"] == []
