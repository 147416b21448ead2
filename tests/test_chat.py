"""Drives the real chat in headless Chromium."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from circuits import text_of
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=40_000)


@pytest.fixture(scope="module")
def address():
    command = [Path(sys.executable).with_name("wiresight"), "--no-browser"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"PYTHONUNBUFFERED": "1"}
    ) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("WIRESIGHT_BROWSER") or next(found))


@pytest.fixture
def page(browser, address):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []


def send(page, text, file=None):
    if file:
        page.locator("#entry input[type=file]").set_input_files(file)
        expect(page.locator("#entry .thumbnail-item")).to_have_count(1)
    page.locator("#entry textarea").fill(text)
    page.locator("#entry textarea").press("Enter")
    return expect(page.locator("#history"))


def test_upload_ask_and_see_the_reading_and_the_tool_calls(page, examples):
    send(page, "how many resistors are there?", examples / "amplifier.png").to_contain_text("There are 4 resistors")
    expect(page.locator("#overlay img")).to_be_visible()
    expect(page.locator("#parts")).to_contain_text("NPN transistor")
    send(page, "is R3 connected to Q1's base?").to_contain_text("Yes, R3 is connected to Q1's base")
    send(page, "what is the current through R1?").to_contain_text(re.compile(r"1\.\d+ mA flows down through R1"))
    expect(page.locator("#history")).to_contain_text("Tool: current")


def test_an_example_is_one_click(page):
    page.get_by_text("What is the current through R1?").click()
    expect(page.locator("#history")).to_contain_text("2 mA flows rightwards through R1")


def test_a_new_visitor_has_no_circuit(page):
    send(page, "how many resistors are there?").to_contain_text("Upload a schematic or a netlist first.")


def test_text_from_a_file_stays_text(page, saved):
    netlist = saved(text_of("V1 <b>bold</b> 0 1 | R1 <b>bold</b> 0 1"))
    send(page, "current through R1", netlist).to_contain_text("from net <b>bold</b> to ground")
    expect(page.locator("#parts")).to_contain_text("<b>bold</b>")
    expect(page.locator("b")).to_have_count(0)
