import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # or Gradio's client calls the hub
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "ui" / "examples"


@pytest.fixture(scope="session")
def hold(tmp_path_factory):
    """Under its `settings`, ngspice starts on a circuit with 31337 in it only once `pipe` is opened and closed."""
    folder = tmp_path_factory.mktemp("hold")
    os.mkfifo(pipe := folder / "pipe")
    wait = f"case $deck in *31337*) cat '{pipe}';; esac"
    (folder / "ngspice").write_text(f'#!/bin/sh\ndeck=$(cat)\n{wait}\necho "$deck" | {shutil.which("ngspice")} "$@"\n')
    (folder / "ngspice").chmod(0o755)
    return SimpleNamespace(pipe=pipe, settings={"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"})


@pytest.fixture
def two_circuits(examples, tmp_path):
    one = Image.open(examples / "amplifier.png")
    both = Image.new("RGB", (2 * one.width, one.height))
    for left in (0, one.width):
        both.paste(one, (left, 0))
    both.save(path := tmp_path / "both.png")
    return path


@pytest.fixture
def saved(tmp_path):
    def save(content, name="circuit.cir"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
