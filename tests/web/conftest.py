from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import sync_playwright

from tests.mosquitto import program
from tests.web.homes import COVERED, Home, fill


@pytest.fixture(scope="session")
def lived(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lived")
    fill(folder)
    return folder


@pytest.fixture
def serve(tmp_path_factory):
    with ExitStack() as stack:

        def start(folder=None, **settings):
            return stack.enter_context(closing(Home(folder or tmp_path_factory.mktemp("home"), **settings))).serve()

        yield start


@pytest.fixture
def full(serve, lived):
    return serve(copy_of=lived, **COVERED)


@pytest.fixture(scope="module")
def chromium():
    path = program("chromium", "apt-get install chromium")
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=path)) as browser:
        yield browser


@pytest.fixture
def phone(chromium):
    size = {"width": 360, "height": 740}
    with closing(chromium.new_context(viewport=size, has_touch=True, ignore_https_errors=True)) as context:
        yield context.new_page()
