"""Start vLLM's server on a Circuit-MLLM checkpoint, with the plug-in that feeds latent states back."""

import hashlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from .errors import ModelFailed
from .model import LATENT_CONFIG, NEEDS_EXTRA, Mllm

PLUGIN = Path(__file__).parent / "plugin"
START_SECONDS, _STOP_SECONDS = 900, 20
_PRIVATE = {"VLLM_NO_USAGE_STATS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
_LOOPBACK = {"VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo"}


def vllm_python() -> str | None:
    """vLLM pins many libraries, so it usually has an environment of its own."""
    return os.environ.get("WIRESIGHT_VLLM_PYTHON") or (sys.executable if find_spec("vllm") else None)


def whole_checkpoint(model: Mllm) -> str:
    """vLLM cannot add tokens to a model, so an adapter is merged into its base once, in the user's cache."""
    adapter = Path(model.place)
    if not (adapter / LATENT_CONFIG).exists():
        return model.place
    files = sorted(file for file in adapter.iterdir() if file.suffix in (".json", ".safetensors"))
    digest = hashlib.sha256(b"".join([model.base.encode(), *(file.read_bytes() for file in files)])).hexdigest()
    folder = user_cache_path("wiresight", appauthor=False, ensure_exists=True) / f"merged-{digest[:16]}"
    if not folder.exists():
        try:
            from .checkpoints import load, save_whole
        except ImportError as error:
            raise ModelFailed(NEEDS_EXTRA) from error
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            save_whole(load(model.place, base=model.base), Path(scratch, "model"))
            shutil.move(Path(scratch, "model"), folder)
    return str(folder)


def command_for(model: Mllm, options: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """With its environment. The user's options come last, and so replace these defaults."""
    if not (python := vllm_python()) or not shutil.which(python):
        raise ModelFailed("needs vLLM to be served: run scripts/setup-vllm, or set WIRESIGHT_VLLM_PYTHON")
    defaults = ["--host", "127.0.0.1", "--served-model-name", model.name, "--max-model-len", "4096"]
    checkpoint = whole_checkpoint(model)
    if (config := Path(checkpoint, "config.json")).exists() and b"qwen" not in config.read_bytes():
        # torchvision resizes a little otherwise than in training. Qwen's processor cannot do without it.
        defaults += ["--mm-processor-kwargs", '{"backend": "pil"}']
    # A client may send a picture's address, which the server would fetch. Ours sends the picture itself.
    defaults += ["--limit-mm-per-prompt", '{"image": 1}', "--allowed-media-domains", "none.invalid"]
    paths = os.pathsep.join(filter(None, [str(PLUGIN), os.environ.get("PYTHONPATH")]))
    is_shared = any(option.startswith(("--nnodes", "--data-parallel-address")) for option in options)
    settings = _PRIVATE | ({} if is_shared else _LOOPBACK) | dict(os.environ)
    settings |= {"PYTHONPATH": paths, "VLLM_USE_V2_MODEL_RUNNER": "1"} | (
        {"VLLM_API_KEY": model.key} if model.key else {}
    )
    return [python, "-P", "-m", "wiresight_vllm", checkpoint, *defaults, *options], settings


def _wait_for(server: subprocess.Popen[bytes], address: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{address}/health", trust_env=False).is_success:
                return
        time.sleep(0.5)
    raise ModelFailed("could not be started on vLLM; its log is above")


@contextmanager
def running(model: Mllm, options: Sequence[str] = ()) -> Iterator[Mllm]:
    """The model on a server of its own, on a free port of loopback. The server and its workers stop with the block."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command, settings = command_for(model, ["--port", str(port), *options])
    server = subprocess.Popen(command, env=settings | {"WIRESIGHT_VLLM_TIED": "1"}, stdout=sys.stderr, process_group=0)
    try:
        _wait_for(server, address := f"http://127.0.0.1:{port}")
        yield replace(model, url=f"{address}/v1")
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            server.wait(_STOP_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
