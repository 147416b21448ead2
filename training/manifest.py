"""The checksums of a folder of weights."""

import hashlib
import json
from pathlib import Path

MANIFEST = "manifest.json"


def checksums(folder: Path) -> dict[str, str]:
    files = sorted([*folder.glob("*.onnx"), *folder.glob("*/*.safetensors")])
    return {file.relative_to(folder).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def record_checksums(folder: Path) -> None:
    (folder / MANIFEST).write_text(json.dumps({"sha256": checksums(folder)}, indent=2) + "\n")
