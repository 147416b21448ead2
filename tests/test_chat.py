"""Drives the real chat in headless Chromium."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from circuits import DIVIDER, text_of
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from wiresight.evals.visitors import running
from wiresight.tools import load
from wiresight.tools.circuit.model import Doubt

expect.set_options(timeout=40_000)
SKETCH = Path(__file__).parent.parent / "ui/examples/divider-sketch.jpg"
CURRENT = "What is the current through R1?"
FILTER = "V1 in 0 AC 1\nR1 in out 1k\nC1 out 0 1u"
WITH_FILE = """(target, [type, name, text]) => {
    const transfer = new DataTransfer();
    name ? transfer.items.add(new File([text], name)) : transfer.setData("text/plain", text);
    const options = {bubbles: true, cancelable: true, dataTransfer: transfer, clipboardData: transfer};
    target.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def address(data, hold):
    with running(data, settings=hold.settings) as server:
        yield server.address


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    film = shutil.copy(SKETCH, tmp_path_factory.mktemp("camera") / "film.mjpeg")
    camera = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("WIRESIGHT_BROWSER") or next(found),
            args=[*camera, f"--use-file-for-fake-video-capture={film}"],
        )


@pytest.fixture
def visit(browser, address):
    pages, requests, errors = [], [], []

    def open_page(**options):
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        expect(page.locator(".welcome")).to_be_visible()
        return page

    yield open_page
    for page in pages:
        page.close()
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == errors == []


@pytest.fixture
def page(visit):
    return visit()


def answer(page):
    return expect(page.locator("#history .words").last)


def send(page, text, *files, attached=0):
    if files:
        page.locator("#entry input[type=file]").set_input_files(files)
    expect(page.locator("#entry .thumbnail-item")).to_have_count(len(files) + attached)
    turns = page.locator("#history .bot .words").count()
    page.locator("#entry textarea").fill(text)
    page.locator("#entry textarea").press("Enter")
    expect(page.locator("#history .bot .words")).to_have_count(turns + 1)
    expect(page.locator("#entry textarea")).to_have_value("")
    return answer(page)


def edit(page, cell, text):
    page.get_by_label(cell).fill(text)
    page.get_by_label(cell).press("Enter")
    return answer(page)


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_label(label).click()
    return download.value.path()


def test_upload_take_a_suggestion_and_see_what_each_answer_is_about(page, examples):
    send(page, "", examples / "amplifier.png").to_contain_text("4 resistors")
    expect(page.locator("#history")).to_contain_text("Read amplifier.png: 6 parts")
    assert page.request.get(page.url + page.locator("#picture image").get_attribute("href")).ok
    page.get_by_role("button", name=CURRENT).click()
    answer(page).to_contain_text(re.compile(r"1\.\d+ mA flows down through R1"))
    expect(page.locator("#picture .part.lit")).to_have_text("R1 3.3 kΩ")
    expect(page.locator("#picture .net.lit")).to_have_count(2)
    expect(page.locator("#history .step")).to_have_count(0)
    page.get_by_text("Tool: measure").click()
    expect(page.locator("#history .step")).to_contain_text("quantity current")

    page.locator("#picture [data-select=R3] .outline").click()
    expect(page.locator("#tools")).to_contain_text("Asking about")
    send(page, "What is the voltage across it?").to_contain_text("R3")
    expect(page.locator("#picture .part.lit")).to_have_text("R3 10 kΩ")
    expect(page.locator("#tools")).not_to_contain_text("Asking about")


def test_corrections_in_table_and_chat_are_one_history_which_survives_a_reload_and_is_downloaded(page):
    page.get_by_role("button", name=CURRENT).click()
    answer(page).to_contain_text("2 mA flows rightwards through R1")
    edit(page, "Value of R1", "8 V")
    expect(page.locator(".toast-body")).to_contain_text("no value for R1")
    expect(page.get_by_label("Value of R1")).to_have_value("2 kΩ")
    edit(page, "Value of R1", "8k").to_have_text("Noted: R1 is 8 kΩ.")
    page.get_by_label("Kind of R2").select_option("lamp")
    answer(page).to_contain_text("R2's kind is lamp")
    edit(page, "Name of R2", "LP1").to_contain_text("R2 is now LP1")
    send(page, "Undo").to_contain_text("Taken back: R2 is now LP1")
    send(page, "R1 is 47k")
    expect(page.get_by_label("Value of R1")).to_have_value("47 kΩ")

    page.reload()
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page.get_by_label("Value of R1")).to_have_value("8 kΩ")
    expect(page.get_by_label("Kind of R2")).to_have_value("lamp")
    expect(page.locator("#history")).to_contain_text("2 mA flows rightwards through R1")
    send(page, CURRENT).to_contain_text("1 mA flows")

    assert load(downloaded(page, "SPICE netlist")).part("R1").value == 8e3
    exported = json.loads(downloaded(page, "circuit JSON").read_text(encoding="utf-8"))
    assert (exported["source"], exported["parts"][0]["value"]) == ("divider-sketch.jpg", 8e3)
    assert max(Image.open(downloaded(page, "marked-up picture")).size) == 1200


def test_a_pasted_netlist_gives_a_labelled_plot_on_a_phone(visit):
    page = visit(viewport={"width": 360, "height": 700}, color_scheme="dark", is_mobile=True, has_touch=True)
    send(page, FILTER).to_contain_text("1 capacitor (C1)")
    page.get_by_role("button", name="Plot the frequency response").tap()
    expect(page.locator(".plot")).to_have_text([re.compile(rf"1k.*Frequency \(Hz\).*{n}", re.S) for n in ("dB", "°")])
    send(page, "How many resistors are there?").to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_diff_is_marked_on_the_pictures(page, examples, saved):
    netlist = saved(text_of(DIVIDER.replace("4k", "47k")))
    send(page, "", SKETCH, netlist).to_contain_text("4 kΩ in the first, but 47 kΩ")
    expect(page.locator("#picture .part.lit")).to_have_text("R2: other value")
    send(page, "", SKETCH, examples / "amplifier.png").to_contain_text("differ")
    expect(page.locator("#picture figure")).to_contain_text(["First: divider-sketch.jpg", "Q1: only here"])


def test_files_come_by_camera_drop_and_long_paste(page):
    page.get_by_role("button", name="Camera").click()
    page.wait_for_function("document.querySelector('video').readyState > 1")
    page.get_by_role("button", name="Take photo").click()
    send(page, "", attached=1).to_contain_text("2 resistors")
    page.locator("#bar").evaluate(WITH_FILE, ["drop", "моя схема.cir", text_of(FILTER)])
    send(page, "", attached=1).to_contain_text("1 capacitor")
    expect(page.locator("#history")).to_contain_text("Read моя схема.cir")
    ladder = "\n".join(f"R{n} n{n} n{n + 1} 1k" for n in range(200))
    page.locator("#entry textarea").evaluate(WITH_FILE, ["paste", None, ladder])
    send(page, "How many resistors are there?", attached=1).to_contain_text("200 resistors")


def test_a_page_is_chosen_and_a_file_past_the_limit_is_refused(page, examples, tmp_path, saved):
    Image.open(examples / "amplifier.png").save(tmp_path / "set.pdf", save_all=True, append_images=[Image.open(SKETCH)])
    send(page, "", tmp_path / "set.pdf").to_contain_text("2 pages, and this is page 1")
    page.get_by_role("button", name="Page 2").click()
    answer(page).to_contain_text("2 resistors")
    page.locator("#entry input[type=file]").set_input_files(saved(bytes(53_000_000), "vast.png"))
    expect(page.locator(".toast-body")).to_contain_text(re.compile(r"50(\.0)? MB", re.I))
    expect(page.locator("#picture .part")).to_have_count(3)


def test_a_running_tool_shows_and_a_reload_does_not_lose_its_answer(page, hold):
    send(page, text_of(DIVIDER.replace("2k", "31337")))
    page.get_by_role("button", name=CURRENT).click()
    expect(page.locator("#history .step")).to_contain_text("quantity current")  # open, as only a running one is
    page.reload()
    hold.pipe.write_text("")
    answer(page).to_contain_text("339.6 µA")


def test_a_running_turn_is_saved_and_does_not_pull_the_page_back_to_its_chat(page, hold):
    send(page, text_of(DIVIDER.replace("2k", "31337")))
    page.get_by_role("button", name=CURRENT).click()
    with hold.pipe.open("w"):
        page.get_by_label("New chat").click()
        expect(page.locator(".welcome")).to_be_visible()
    page.wait_for_timeout(2000)
    expect(page.locator("#history .words")).to_have_count(0, timeout=1)
    send(page, text_of(FILTER))
    page.get_by_role("button", name="Plot the frequency response").click()
    expect(page.locator(".plot")).to_have_count(2)
    page.get_by_label("Your chats").select_option(index=1)
    answer(page).to_contain_text("339.6 µA")


def test_it_works_by_keyboard(page):
    page.get_by_role("button", name=CURRENT).press("Enter")
    expect(page.locator("#history")).to_contain_text("2 mA flows")
    expect(page.locator("#history .step")).to_have_count(0)
    page.locator("#picture [data-select=R1]").press("Tab")
    page.keyboard.press("Space")
    expect(page.locator("#parts [data-select=R2]")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Enlarge").press("Enter")
    expect(page.locator(".enlarged")).to_be_visible()
    page.keyboard.press("Escape")
    page.locator("#history .thought-group .title").last.press("Enter")
    expect(page.locator("#history .step")).to_be_visible()
    send(page, "What is the voltage across it?").to_contain_text("8 V")


def test_two_visitors_are_apart_and_a_deleted_chat_is_gone(visit, data, tmp_path):
    first, second = visit(), visit()
    picture = shutil.copy(SKETCH, tmp_path / "worksheet.jpg")
    second.locator("#entry input[type=file]").set_input_files(picture)
    send(first, "R1 is 8k", picture)
    send(second, CURRENT, attached=1).to_contain_text("2 mA")
    send(first, CURRENT).to_contain_text("1 mA")
    expect(second.get_by_label("Your chats").locator("option")).to_have_count(1)
    address = first.url + first.locator("#picture image").get_attribute("href")
    assert (first.request.get(address).status, second.request.get(address).status) == (200, 404)

    first.get_by_label("New chat").click()
    expect(first.locator(".welcome")).to_be_visible()
    send(first, CURRENT).to_have_text("Upload a schematic or a netlist first.")
    first.get_by_label("Your chats").select_option(index=1)
    answer(first).to_contain_text("1 mA")
    first.once("dialog", lambda dialog: dialog.accept())
    first.get_by_label("Delete chat").click()
    expect(first.locator(".welcome")).to_be_visible()
    assert first.request.get(address).status == 404 and len(list(data.rglob("worksheet.jpg"))) == 1


def test_text_from_files_and_messages_stays_text(page, saved):
    marked = "<i>${7*7}{{value}}**a**$$b$$\"'</i>"
    drawn = load(saved(text_of("V1 <i>n</i> 0 1 | R1 <i>n</i> 0 1")))
    drawn = drawn.renamed("R1", marked).changed(doubts=[Doubt(message=marked, parts=(marked,))])
    send(page, "", saved(drawn.model_dump_json(), "<i>a&amp;b.json")).to_contain_text(marked)
    expect(page.locator("#history .option").last).to_be_visible()
    expect(page.locator("#parts")).to_contain_text("<i>n</i>")
    expect(page.locator("#parts .doubts")).to_contain_text(marked)
    expect(page.locator("#parts input").nth(2)).to_have_value(marked)
    expect(page.locator("i")).to_have_count(0)
    edit(page, "Value of V1", marked)
    expect(page.locator(".toast-body")).to_contain_text(marked)
    send(page, marked)
    page.get_by_text("Tool: describe").click()
    expect(page.locator("#history .step")).to_contain_text(marked)
    expect(page.locator("i")).to_have_count(0)


def test_the_models_latent_steps_show_as_heat_maps_when_opened(browser, tmp_path, examples):
    with running(tmp_path, settings={"WIRESIGHT_ANSWER_WITH": "both"}) as server:
        page = browser.new_page()
        page.goto(server.address)
        expect(page.locator(".welcome")).to_be_visible()
        send(page, "Is R1 connected to R2?", examples / "amplifier.png")
        answer(page).to_contain_text("Yes, R1 is connected to R2")
        expect(page.locator("#history")).to_contain_text("Asked Circuit-MLLM")
        page.locator("#picture .latent summary").click()
        expect(page.locator("#picture .latent img")).to_have_js_property("naturalWidth", 1208)
        send(page, CURRENT)
        expect(page.locator("#picture .latent")).to_have_count(0)
        page.close()
