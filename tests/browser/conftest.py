"""The page, in headless Chromium with a fake microphone."""

import pytest
from playwright.sync_api import expect

from alento import Audio
from tests.browser.site import chromium
from tests.standins.speech import babble

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    Audio(babble(12, 48_000), 48_000).save(heard := tmp_path_factory.mktemp("microphone") / "heard.wav")
    microphone = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    microphone.append(f"--use-file-for-fake-audio-capture={heard}")
    with chromium(*microphone) as opened:
        yield opened


@pytest.fixture
def page(browser):
    """With `asked`, the address of every request. An error in a script fails the test."""
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.asked = []
        context.on("request", lambda request: page.asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
