from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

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
