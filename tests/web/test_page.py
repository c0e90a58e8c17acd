"""The page as people use it: headless Chromium, `modulo7 serve` and the real node."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

from tests.instruments import RATE, line
from tests.tunes import ODE_TO_JOY, write_midi

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
FAKE_MICROPHONE = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
# The first search of each kind may have to compile its kernels.
PATIENCE_MS = 90_000
LAMENT = [54, 57, 61, 66, 64, 62, 61, 59, 57, 56, 59, 64, 62], [1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1]


@pytest.fixture(scope="module")
def hum(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "hum.wav"
    pitches, eighths = LAMENT
    soundfile.write(path, 3 * line(pitches, [0.2 * length for length in eighths]), RATE)
    return path


@pytest.fixture(scope="module")
def address(tunes):
    place = ["--db", tunes.settings.db, "--url", tunes.settings.url, "--port", "0"]
    command = [sys.executable, "-m", "modulo7", "serve", *place]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture(scope="module")
def browser(hum):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    flags = [*QUIET, *FAKE_MICROPHONE, f"--use-file-for-fake-audio-capture={hum}%noloop"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="module")
def tab(browser, address):
    page = browser.new_page(base_url=address)
    page.set_default_timeout(PATIENCE_MS)
    return page


@pytest.fixture
def page(tab, address):
    """The empty page. A script error, a breach of the security policy or a foreign request fails the test."""
    faults = []
    watchers = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Security Policy" in message.text and faults.append(message.text),
        "request": lambda request: request.url.startswith(address) or faults.append(request.url),
    }
    for event, watcher in watchers.items():
        tab.on(event, watcher)
    tab.set_viewport_size({"width": 1200, "height": 800})
    tab.goto("/")
    yield tab
    tab.unroute_all(behavior="ignoreErrors")
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert not faults


def box(page):
    return page.get_by_role("combobox", name="Search", exact=True)


def search(page, text):
    box(page).fill(text)
    box(page).press("Enter")


def titles(page):
    return page.locator(".hit h2")


def link(page, name):
    return page.get_by_role("link", name=name).first


def is_engraved(page):
    expect(page.locator(".score:not(.skeleton)").first).to_be_visible()
    return page.locator(".score").first.evaluate("figure => figure.querySelector('img')?.naturalWidth > 100")


def test_a_typed_title_is_suggested_found_and_opened(page):
    box(page).fill("twink")
    expect(page.get_by_role("option", name="Twinkle, Twinkle")).to_be_visible()
    box(page).press("ArrowDown")
    box(page).press("Enter")
    expect(titles(page)).to_have_text(["Twinkle, Twinkle"])
    expect(page.locator(".reading")).to_contain_text("Read as words")
    page.get_by_text("OpenSearch query").click()
    expect(page.locator("pre")).to_contain_text(re.compile("twinkle", re.IGNORECASE))
    link(page, "Twinkle, Twinkle").click()
    expect(page.locator(".histogram")).to_have_count(3)
    assert is_engraved(page)
    link(page, "Piano roll").click()
    expect(page.locator(".roll .note")).to_have_count(42)
    page.go_back()
    page.go_back()
    expect(titles(page)).to_have_text(["Twinkle, Twinkle"])


def test_a_tune_played_on_the_keyboard_is_found_marked_and_aligned(page):
    page.get_by_role("button", name="Keyboard").click()
    for note in ("D4", "D4", "A4"):
        page.get_by_role("button", name=note, exact=True).click()
    page.keyboard.type("hjjhk")
    page.keyboard.press("Backspace")
    expect(box(page)).to_have_value("D4 D4 A4 A4 B4 B4 A4")
    expect(page.locator(".reading")).to_contain_text("D4 D4 A4 A4 B4 B4 A4")
    expect(titles(page).first).to_have_text("Twinkle, Twinkle")
    assert is_engraved(page)
    assert "mark=0%3A60%2C1%3A60%2C2%3A67" in page.locator(".score img").first.get_attribute("src")
    link(page, "Twinkle, Twinkle").click()
    expect(page.locator(".alignment .same")).to_have_count(7)


def test_play_sounds_the_songs_notes(page):
    page.evaluate(
        """() => {
          const start = OscillatorNode.prototype.start;
          window.heard = [];
          OscillatorNode.prototype.start = function (when) {
            heard.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440)));
            start.call(this, when);
          };
        }"""
    )
    search(page, "ode to joy")
    page.get_by_role("button", name="Play Ode to Joy").click()
    page.wait_for_function("() => heard.length >= 3")
    assert page.evaluate("heard.slice(0, 3)") == ODE_TO_JOY[:3]
    page.get_by_role("button", name="Stop Ode to Joy").click()
    expect(page.get_by_role("button", name="Play Ode to Joy")).to_be_visible()


def test_a_hum_from_a_file_is_found_and_survives_a_reload(page, hum):
    with page.expect_file_chooser() as asked:
        page.get_by_role("button", name="File").click()
    asked.value.set_files(hum)
    expect(titles(page).first).to_have_text("O'Neill's Lament")
    expect(page.locator(".reading")).to_contain_text("a recording")
    page.reload()
    expect(titles(page).first).to_have_text("O'Neill's Lament")


def test_a_hum_into_the_microphone_is_found(page):
    page.get_by_role("button", name="Hum").click()
    page.get_by_role("button", name=re.compile(r"Stop and search \((11|10|\d) s")).click()
    expect(titles(page).first).to_have_text("O'Neill's Lament")


def test_a_score_finds_its_like_and_a_bad_file_says_why_not(page, tmp_path):
    page.locator("#file").set_input_files(write_midi(tmp_path / "mine.mid", ODE_TO_JOY))
    expect(titles(page).first).to_have_text("Ode to Joy")
    page.locator("#file").set_input_files({"name": "tax.docx", "mimeType": "text/plain", "buffer": b"no"})
    expect(page.locator(".state")).to_contain_text("must end in one of .abc")


def test_a_facet_narrows_a_search_and_back_undoes_it(page):
    search(page, "select * where not title like 'Walk%'")
    expect(titles(page)).to_have_count(7)
    page.locator(".facets").get_by_role("link", name="6/8").click()
    expect(titles(page)).to_have_text(["O'Neill's Lament"])
    page.reload()
    expect(link(page, "Remove Metre: 6/8")).to_be_visible()
    page.go_back()
    expect(titles(page)).to_have_count(7)


def test_more_like_this_by_any_measure(page):
    search(page, "frère jacques")
    link(page, "More like this").click()
    expect(titles(page).first).to_have_text("Bruder Jakob")
    other = page.locator("#measure option:not([selected])").first.get_attribute("value")
    page.get_by_label("Measure", exact=True).select_option(other)
    expect(page.locator(".reading")).to_contain_text(f"compared by {other}")


def test_a_sql_error_is_underlined_in_place_and_corrected(page):
    search(page, "select * where title != '𝄞' and tempoo < 100")
    expect(page.locator("#underlay mark")).to_have_text("tempoo")
    expect(page.get_by_role("alert")).to_contain_text("'tempo'")
    search(page, "select * where title != '𝄞' and tempo = 90")
    expect(titles(page).first).to_have_text("O'Neill's Lament")
    expect(page.locator("#underlay mark")).to_have_count(0)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_raga_has_attributes_neighbours_and_a_map_that_leads_on(page):
    search(page, "bhupali")
    link(page, "Bhoopali").click()
    expect(page.locator(".facts")).to_contain_text("Kalyan")
    expect(page.locator(".neighbours h3").first).to_have_text("Deshkar")
    page.get_by_role("button", name="Zoom in").click()
    page.locator(".map").get_by_role("link", name="Deshkar").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Raga Deshkar")


def test_markup_stays_text_and_lyrics_are_highlighted(page):
    search(page, "psalm")
    expect(titles(page)).to_have_text(["=SUM(1) <b>Psalm 23</b> [red]"])
    expect(page.locator("main b")).to_have_count(0)
    search(page, "dormez")
    expect(page.locator(".lyric mark")).to_have_text(["dormez", "Dormez"])


def test_a_late_answer_does_not_replace_a_newer_one(page):
    held = []
    page.route("**/api/find?q=twinkle*", lambda route: held.append(route))
    search(page, "twinkle")
    expect(page.locator("main")).to_have_attribute("aria-busy", "true")
    search(page, "bruder")
    expect(titles(page)).to_have_text(["Bruder Jakob"])
    held[0].continue_()
    page.wait_for_timeout(300)
    assert titles(page).all_inner_texts() == ["Bruder Jakob"]


def test_nothing_found_and_a_lost_server_are_explained(page):
    search(page, "xylophonist")
    expect(page.locator(".state")).to_contain_text("Nothing found")
    page.route("**/api/find*", lambda route: route.abort(), times=1)
    search(page, "bruder")
    expect(page.locator(".state")).to_contain_text("The server did not answer")
    page.get_by_role("button", name="Try again").click()
    expect(titles(page)).to_have_text(["Bruder Jakob"])


def test_each_view_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="Keyboard").click()
    for name, shown in [("A title", ".hit"), ("Ragas", ".map"), ("Yaman", ".neighbours")]:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        link(page, name).press("Enter")
        expect(page.locator(shown).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
