import io
import re
import wave

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import alento
from tests.serving import SPEECH, Server
from tests.standins.speech import babble

BUSY = re.compile("busy")


@pytest.fixture
def server(tiny_sopro, library):
    with Server("--model", tiny_sopro) as running:
        yield running


@pytest.fixture
def ready(page, server, clip):
    server.add_voice("me", clip.read_bytes())
    page.goto(server.url)
    expect(page.locator("#voice")).to_have_value("me")
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def say(page, text):
    page.get_by_label("What to say").fill(text)
    page.keyboard.press("Enter")


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).first.click()
    return download.value.path().read_bytes()


def serious_findings(page):
    found = Axe().run(page).response["violations"]
    return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]


def test_record_a_voice_speak_and_stop(page, server):
    page.goto(server.url)
    button(page, "Voices").click()
    button(page, "Record").click()
    button(page, "Stop recording (4 s)").click()
    recording = downloaded(page, "Download the recording")
    page.reload()  # which must not lose the recording
    button(page, "Voices").click()
    expect(page.locator("#clip")).to_be_visible()
    page.get_by_role("textbox", name="Name").fill("Rosa")
    page.keyboard.press("Enter")
    expect(page.locator("#findings")).to_contain_text("Rosa is saved")
    assert serious_findings(page) == []
    assert recording in downloaded(page, "Export: Rosa")
    page.keyboard.press("Escape")

    say(page, "Please bring my glasses from the kitchen. " * 200)
    expect(page.locator("#timing")).to_contain_text("First audio in")
    expect(page.locator("#composer")).to_have_class(BUSY)
    page.keyboard.press("Escape")
    expect(page.locator("#composer")).not_to_have_class(BUSY, timeout=2000)
    server.wait_until_idle()
    assert server.metric('alento_audio_seconds_total{model="sopro"}') > 0
    assert all(url.startswith((server.url, "blob:")) for url in page.asked)


def test_a_saved_phrase_keeps_its_take_and_text_stays_text(ready):
    text = "Fish & <b>chips</b>, please."
    say(ready, text)
    take = downloaded(ready, f"Download: {text}")
    with wave.open(io.BytesIO(take)) as file:
        assert 44 + 2 * file.getnframes() == len(take) > 1000
    button(ready, f"Save: {text}").click()
    expect(ready.locator("#phrases .say")).to_have_text(text)
    ready.once("dialog", lambda dialog: dialog.accept())
    button(ready, "Clear history").click()
    expect(ready.locator("#history li")).to_have_count(0)
    ready.reload()
    assert downloaded(ready, f"Download: {text}") == take
    ready.route(f"**{SPEECH}", lambda route: route.abort())
    ready.keyboard.press("Alt+1")
    expect(ready.locator("#composer")).to_have_class(BUSY)
    expect(ready.locator("#problem")).to_be_empty()


def test_a_failure_names_its_cause_and_gives_the_words_back(ready, server):
    server.http.delete("/v1/audio/voices/me")
    ready.reload()
    expect(ready.locator("#voice")).to_have_value("default")
    ready.evaluate("localStorage.setItem('voice', 'me')")
    ready.reload()
    expect(ready.locator("#voice")).to_have_value("me")
    say(ready, "I need help.")
    expect(ready.get_by_role("alert")).to_contain_text("no voice called 'me'")
    expect(ready.get_by_label("What to say")).to_have_value("I need help.")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1100), ("dark", 1100), ("light", 320), ("dark", 375)])
def test_it_fits_and_can_be_used_by_all(ready, scheme, width):
    ready.emulate_media(color_scheme=scheme)
    ready.set_viewport_size({"width": width, "height": 800})
    say(ready, "Good morning.")
    button(ready, "Save: Good morning.").click()
    expect(ready.locator("#phrases li")).to_have_count(1)
    assert serious_findings(ready) == []
    assert ready.evaluate("document.documentElement.scrollWidth") <= width
    sizes = [box for control in ready.locator("button, select").all() if (box := control.bounding_box())]
    assert min(min(box["width"], box["height"]) for box in sizes) >= 44


def test_a_chosen_clip_shows_the_download_and_its_warnings(page, hub, library, tmp_path):
    alento.Audio((30 * babble(5)).clip(-1, 1), 24_000).save(tmp_path / "loud.wav")
    hub.flowing.clear()
    with Server(ALENTO_API_KEY="sesame", **hub.environment) as server:
        page.once("dialog", lambda dialog: dialog.accept("sesame"))
        page.goto(server.url)
        expect(page.locator("#voice")).to_have_value("default")
        button(page, "Voices").click()
        page.locator("#file").set_input_files(tmp_path / "loud.wav")
        page.get_by_role("textbox", name="Name").fill("loud")
        button(page, "Add this voice").click()
        expect(page.locator("#add")).to_contain_text("Downloading model.safetensors")
        hub.flowing.set()
        expect(page.locator("#findings .warning").first).to_contain_text("clip")
