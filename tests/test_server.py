"""The real server on loopback, without a browser: sharing, saving, and the ways in for programs."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from circuits import DIVIDER, text_of
from gradio_client import Client
from gradio_client.exceptions import AppError
from manual import ROOT, blocks
from starlette.responses import Response
from wiresight.agent.saving import open_database
from wiresight.evals.load import hold_class
from wiresight.evals.visitors import Visitor, running
from wiresight.tools.errors import WiresightError
from wiresight.ui import chats, server
from wiresight.ui.guard import Guard
from wiresight.ui.uploads import Inbox

CURRENT = "What is the current through R1?"
NO_WAY_OUT = """
import sys
def refuse(event, arguments):
    host = {"socket.getaddrinfo": lambda: arguments[0], "socket.connect": lambda: arguments[1][0]}.get(event)
    if host and host() not in ("127.0.0.1", b"127.0.0.1", "localhost"):
        print(host(), file=open(__file__ + ".attempts", "a"))
        raise OSError("no way out")
sys.addaudithook(refuse)
open(__file__ + ".attempts", "a").close()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("server")).joinpath("sitecustomize.py").write_text(NO_WAY_OUT)
    return folder


@pytest.fixture(scope="module")
def address(folder, hold):
    settings = hold.settings | {"PYTHONPATH": str(folder), "GRADIO_SHARE": "True", "HF_HUB_DISABLE_TELEMETRY": ""}
    with running(folder / "data", "--mcp", settings=settings) as started:
        assert started.address.startswith("http://127.0.0.1:")
        yield started.address
    assert (folder / "sitecustomize.py.attempts").read_text() == ""


def with_divider(address):
    visitor = Visitor(address)
    visitor.send("", visitor.attach("divider.cir", text_of(DIVIDER).encode()))
    return visitor


def test_visitors_at_once_get_their_own_answers(address):
    tally = hold_class(address, range(4), questions=2, pause=0)
    assert (len(tally.follow_ups), tally.faults) == (8, [])


def test_a_stuck_simulation_and_a_failed_parse_hold_up_nobody_else(address, hold):
    stuck, other = with_divider(address), with_divider(address)
    stuck.correct("R1", "value", "31337")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(stuck.send, CURRENT)
        with hold.pipe.open("w"):
            assert "damaged" in other.send("", other.attach("cut.png", b"\x89PNG and no more"))
            assert "2 mA" in other.send(CURRENT) and not waiting.done()
        assert "339.6 µA" in waiting.result()


def test_killing_the_server_mid_answer_loses_no_finished_turn(hold, tmp_path):
    with running(tmp_path, settings=hold.settings) as first, ThreadPoolExecutor(1) as pool:
        before = Visitor(first.address)
        before.send(CURRENT, before.attach("sketch.jpg", (ROOT / "ui/examples/divider-sketch.jpg").read_bytes()))
        before.correct("R1", "value", "31337")
        cut_off = pool.submit(before.send, CURRENT)
        with hold.pipe.open("w"):
            first.process.kill()
            assert isinstance(cut_off.exception(), httpx.TransportError)
    with running(tmp_path) as second:
        after = Visitor(second.address, before.web.cookies)
        assert (after.chat, after.messages) == (before.chat, before.messages)
        assert "339.6 µA" in after.send(CURRENT)
        assert after.web.get(f"/chats/{after.chat}/marked-1.png").content.startswith(b"\x89PNG")


def test_a_chats_id_is_no_use_to_another_visitor_or_a_program(address):
    owner, other = with_divider(address), Visitor(address)
    assert other.web.get(f"/chats/{owner.chat}/circuit.cir").status_code == 404
    other.do("switch", "", action="open", chat=owner.chat)
    assert other.messages == []
    other.do("switch", owner.chat, action="delete")
    with pytest.raises(AppError, match="no such chat"):
        Client(address, analytics_enabled=False).predict(owner.chat, api_name="/export")
    assert "R1 in out 2000" in owner.web.get(f"/chats/{owner.chat}/circuit.cir").text


def test_an_attachments_address_is_its_own_and_dies_when_it_is_sent(address):
    visitor = Visitor(address)
    first, second = (visitor.attach("same.cir", text_of(DIVIDER).encode()) for _ in range(2))
    visitor.send("", first)
    assert [visitor.web.get(f"/gradio_api/file={path}").is_success for path in (first, second)] == [False, True]
    refused = visitor.web.post("/gradio_api/upload", files={"files": ("vast.png", bytes(53_000_000))})
    assert (refused.status_code, refused.text) == (413, "That file is over the limit of 50 MB.")


def test_no_path_or_address_of_a_visitors_choosing_is_opened(address, folder, saved):
    visitor, private = Visitor(address), saved(text_of(DIVIDER))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.cir"
        for named in (str(private), url, f"{folder}/data/inbox/../../ngspice"):
            with pytest.raises(httpx.HTTPStatusError, match="400"):
                visitor.send("", named)
            assert visitor.web.get(f"/gradio_api/file={named}").status_code == 404
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert visitor.send(str(private)) == "Upload a schematic or a netlist first."
    assert "no parts" in visitor.send("", visitor.attach("a.cir", f"* a\n.include {private}\n".encode()))


def guarded(inbox, method, path, **options):
    client = httpx.AsyncClient(transport=httpx.ASGITransport(Guard(Response(), inbox)), base_url="http://127.0.0.1")
    return asyncio.run(client.request(method, path, **options))


def test_a_path_inside_an_uploads_own_object_is_refused_too(tmp_path):
    inbox = Inbox(tmp_path / "inbox")
    upload, other = {"path": str(inbox.folder / "a/b/c.png")}, {"path": str(tmp_path / "private.cir")}
    for body, status in ((upload, 200), (upload | {"data": [other]}, 400)):
        assert guarded(inbox, "POST", "/gradio_api/queue/join", json=body).status_code == status


@pytest.mark.parametrize("mode", ["navigate", "no-cors"])
def test_only_a_visit_sets_the_cookie(tmp_path, mode):
    response = guarded(Inbox(tmp_path), "GET", "/", headers={"sec-fetch-mode": mode})
    assert ("set-cookie" in response.headers) == (mode == "navigate")


def test_only_old_attachments_are_swept_from_the_inbox(tmp_path):
    with Inbox(tmp_path).scratch() as unsent:
        (letters := tmp_path / "letters").mkdir()
        for old in (unsent, letters):
            os.utime(old, (0, 0))
        Inbox(tmp_path)
        assert list(tmp_path.iterdir()) == [letters]


def test_a_damaged_chat_leaves_the_page_usable(address, folder):
    visitor = with_divider(address)
    [chat] = (folder / "data/chats").glob(f"*/{visitor.chat}")
    (damaged := chat.with_name(chats.new_id())).mkdir()
    with closing(open_database(damaged)) as database:
        database.execute("CREATE TABLE checkpoints (lost)")
    (damaged / "title.txt").touch()
    again = Visitor(address, visitor.web.cookies)
    assert (again.chat, again.messages) == (damaged.name, [])


@pytest.mark.parametrize(("example", "printed"), [(0, r"0\.002\d* A\n8 V"), (1, "8 V")])
def test_the_api_and_mcp_examples_run(address, example, printed):
    code = blocks("chat.md", "python")[example]
    command = [sys.executable, "-c", code.replace("http://127.0.0.1:7860", address)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert re.search(printed, done.stdout), done.stderr


def test_a_program_lists_tools_exports_and_is_told_what_is_wrong(address):
    client = Client(address, analytics_enabled=False)
    assert "query" in json.loads(client.predict(api_name="/list_tools"))["measure"]["properties"]
    chat = json.loads(client.predict(text_of(DIVIDER), "../../up.cir", api_name="/open_circuit"))["chat"]
    assert json.loads(client.predict(chat, "json", api_name="/export"))["source"] == "up.cir"
    with pytest.raises(AppError, match="not JSON"):
        client.predict(chat, "measure", "{", api_name="/call_tool")
    client.predict(chat, api_name="/delete_chat")
    with pytest.raises(AppError, match="no such chat"):
        client.predict(chat, CURRENT, api_name="/ask")


def test_a_login_guards_everything_and_parts_those_who_share_a_browser(tmp_path, saved):
    with running(tmp_path / "data", "--logins", saved("ada:one\r\n\r\nbo: t:wo\r\n", "class.txt")) as started:
        web = httpx.Client(base_url=started.address, trust_env=False)
        web.get("/")
        assert web.get("/config").status_code == 401
        assert web.post("/gradio_api/upload", files={"files": ("a", b"a")}).status_code == 401
        assert web.post("/gradio_api/call/list_tools", json={"data": []}).status_code == 401
        assert not web.post("/login", data={"username": "ada", "password": "t:wo"}).is_success
        web.post("/login", data={"username": "ada", "password": "one"})
        ada = Visitor(started.address, web.cookies)
        ada.send(text_of(DIVIDER))
        assert web.get(download := f"/chats/{ada.chat}/circuit.cir").is_success
        web.post("/login", data={"username": "bo", "password": "t:wo"}).raise_for_status()
        assert Visitor(started.address, web.cookies).messages == [] and web.get(download).status_code == 404


@pytest.mark.parametrize("lines", ["", "ada", "ada:one\n:two"])
def test_a_bad_file_of_logins_is_refused(saved, lines):
    with pytest.raises(WiresightError, match="name:password"):
        server.read_logins(saved(lines))


def test_two_servers_on_one_folder_lose_no_turn_and_a_full_chat_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(chats, "MOST_TURNS", 3)
    first, second, chat = chats.Chats(tmp_path), chats.Chats(tmp_path), chats.new_id()
    for store, message in ((first, text_of(DIVIDER)), (second, "R1 is 8k"), (first, CURRENT)):
        with store.turn("owner", chat, create=True) as opened:
            answer = opened.conversation.ask(message)
    assert answer.value == pytest.approx(1e-3)
    with pytest.raises(WiresightError, match="limit of 3 turns"), second.turn("owner", chat):
        pass
