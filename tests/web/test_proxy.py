"""The page behind real nginx with TLS, set up as docs/page.md says."""

import getpass
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.certificates import self_signed
from tests.mosquitto import free_port, listens, program, wait_until
from tests.web.homes import PASSWORD

NAME = "flat.localhost"
"""Chromium takes every name under localhost for loopback."""
MANUAL = Path(__file__).parents[2] / "docs" / "page.md"


@pytest.fixture
def nginx(tmp_path):
    binary = program("nginx", "apt-get install nginx")
    running = []

    def start(port, page_port):
        self_signed(tmp_path / "page.pem", tmp_path / "page.key", f"DNS:{NAME}")
        server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.S)[1]
        server = re.sub(r"listen \S+", f"listen 127.0.0.1:{port}", server)
        server = server.replace(":8480", f":{page_port}").replace("/etc/nginx", str(tmp_path))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        http = "access_log off;" + "".join(f"{kind}_temp_path {tmp_path};" for kind in kinds) + server
        settings = f"daemon off; user {getpass.getuser()}; pid nginx.pid; events {{}} http {{ {http} }}"
        (tmp_path / "nginx.conf").write_text(settings)
        running.append(subprocess.Popen([binary, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]))
        wait_until(lambda: listens(port) or running[-1].poll() is not None)
        assert running[-1].poll() is None

    yield start
    for process in running:
        process.terminate()
        process.wait()


@pytest.mark.parametrize("prefix", ["", "/mum"])
def test_a_caregiver_signs_in_and_answers_over_tls(phone, serve, nginx, prefix):
    port = free_port()
    address = f"https://{NAME}:{port}{prefix}"
    home = serve(web={"password": PASSWORD, "public_url": address})
    nginx(port, home.config.web.port)
    home.fall_silent()

    phone.goto(f"{address}/")
    assert "Demo flat" not in phone.content()
    phone.get_by_label("Your name").fill("Anna")
    phone.get_by_label("Password").fill(PASSWORD)
    phone.get_by_role("button", name="Sign in").tap()
    phone.get_by_role("button", name="I'm on it").tap()

    expect(phone.get_by_role("status")).to_contain_text("Anna is looking into it", timeout=30_000)
    assert phone.url == f"{address}/"
    assert phone.locator("nav").evaluate("nav => getComputedStyle(nav).position") == "fixed"
    assert [(each["secure"], each["httpOnly"], each["sameSite"]) for each in phone.context.cookies()] == [
        (True, True, "Lax")
    ]
