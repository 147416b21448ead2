"""A real server on loopback, and visitors who make the same requests as its page."""

import html
import json
import os
import re
import secrets
import ssl
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

import httpx

_UNUSED_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # or each visitor would load all the root certificates


@dataclass(frozen=True)
class Server:
    address: str
    process: subprocess.Popen[str]


@contextmanager
def running(data: Path, *options: str | Path, settings: Mapping[str, str] | None = None) -> Iterator[Server]:
    """`wiresight`, saving its chats in `data`."""
    command = [Path(sys.executable).with_name("wiresight"), "--no-browser", "--data", data, *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env={**os.environ, **(settings or {})}
    ) as process:
        try:
            assert process.stdout
            address = next(found[0] for line in process.stdout if (found := re.search(r"http://[\d.]+:\d+", line)))
            Thread(target=process.stdout.read, daemon=True).start()  # a full pipe would stall it
            yield Server(address, process)
        finally:
            process.kill()


class Visitor:
    """`chat` is the id of the open chat, and `messages` is what the page shows, as plain text."""

    def __init__(self, address: str, cookies: httpx.Cookies | None = None) -> None:
        self.web = httpx.Client(base_url=address, cookies=cookies, timeout=120, trust_env=False, verify=_UNUSED_TLS)
        self.chat, self.messages, self._page = "", list[str](), secrets.token_hex(8)
        self.web.get("/").raise_for_status()
        listeners = self.web.get("/config").raise_for_status().json()["dependencies"]
        self._listeners = {listener["api_name"]: listener["id"] for listener in listeners}
        self.do("resume")

    def do(self, listener: str, *inputs: Any, **event: Any) -> None:
        request = {"fn_index": self._listeners[listener], "data": inputs, "event_data": event}
        self.web.post("/gradio_api/queue/join", json=request | {"session_hash": self._page}).raise_for_status()
        stream = self.web.get("/gradio_api/queue/data", params={"session_hash": self._page}).text
        events = (json.loads(line.removeprefix("data: ")) for line in stream.split("\n") if line)
        done = next(event for event in events if event["msg"] == "process_completed")
        if not done["success"]:
            raise RuntimeError(f"{listener} failed: {done['output']}")
        self.chat, _, history, *_ = done["output"]["data"]
        self.messages = [html.unescape(re.sub("<.*?>", " ", each["content"][0]["text"])).strip() for each in history]

    def attach(self, name: str, content: bytes) -> str:
        """Gives the path by which the server knows it."""
        return self.web.post("/gradio_api/upload", files={"files": (name, content)}).raise_for_status().json()[0]

    def send(self, text: str, *attached: str) -> str:
        files = [{"path": path, "meta": {"_type": "gradio.FileData"}} for path in attached]
        self.do("send", {"text": text, "files": files}, self.chat, "[]")
        return self.messages[-1]

    def correct(self, part: str, column: str, text: str) -> str:
        self.do("press", self.chat, action="correct", cell={"part": part, "column": column, "text": text})
        return self.messages[-1]
