import ast
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "weights": set(),
    "tools": {"weights"},
    "prompts": set(),
    "serving": {"prompts", "weights"},
    "agent": {"prompts", "serving", "tools", "weights"},
    "evals": {"agent", "prompts", "serving", "tools", "weights"},
    "ui": {"agent", "evals", "prompts", "serving", "tools", "weights"},
    "training": {"agent", "evals", "prompts", "serving", "tools", "weights"},
}
WITHOUT_TORCH_OR_NETWORK = """
import sys
sys.modules["torch"] = None
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(event)
sys.addaudithook(refuse)
from wiresight.ui import cli
assert cli.__file__.startswith(sys.argv.pop(1))
cli.main()
"""


def test_imports_run_one_way():
    for folder, allowed in MAY_IMPORT.items():
        for file in (ROOT / folder).rglob("*.py"):
            depth = len(file.relative_to(ROOT).parts)
            for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.level == depth:
                    assert (node.module or node.names[0].name).split(".")[0] in allowed, file


def test_the_installed_package_answers_with_no_torch_and_no_network(tmp_path, examples):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "runs", "*.egg-info", "__pycache__"))
    install = [
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--target",
        site,
        source,
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"wiresight", "bin"}
    # -S keeps the checkout's editable install out of sight.
    paths = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    question = ["ask", examples / "divider-sketch.jpg", "-q", "what is the current through R1?"]
    command = [sys.executable, "-S", "-c", WITHOUT_TORCH_OR_NETWORK, site, *question]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True)
    assert done.stdout.startswith("2 mA flows"), done.stderr
