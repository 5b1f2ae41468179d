"""Where notifications go in tests: a real ntfy, and a plain HTTP server that can hang or refuse. Both on loopback."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.request import Request, urlopen

from tests.mosquitto import free_port, listens, program, wait_until


class Ntfy:
    """Keyword arguments are settings of server.yml."""

    def __init__(self, folder, **settings):
        self.binary = program("ntfy", "micromamba create -p DIR -c conda-forge ntfy, and put DIR/bin on PATH")
        self.port, self.folder, self.process = free_port(), folder, None
        self.address = f"127.0.0.1:{self.port}"
        settings = {
            "listen_http": self.address,
            "base_url": f"http://{self.address}",
            "cache_file": folder / "ntfy-cache.db",
            "visitor_request_limit_burst": 100000,
            **settings,
        }
        self.environment = os.environ | {f"NTFY_{name.upper()}": str(value) for name, value in settings.items()}
        (folder / "ntfy.yml").write_text("{}")

    def start(self):
        with (self.folder / "ntfy.log").open("a") as log:
            command = [self.binary, "serve", "--config", self.folder / "ntfy.yml"]
            self.process = subprocess.Popen(command, env=self.environment, stderr=log)
        wait_until(lambda: listens(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, (self.folder / "ntfy.log").read_text()
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()

    def administer(self, command, *arguments, password=""):
        command = [self.binary, command, "--config", self.folder / "ntfy.yml", *arguments]
        subprocess.run(command, env=self.environment | {"NTFY_PASSWORD": password}, check=True, capture_output=True)

    def url(self, topic):
        return f"ntfy://{self.address}/{topic}"

    def messages(self, topic):
        with urlopen(f"http://{self.address}/{topic}/json?poll=1") as response:
            return [json.loads(line) for line in response]

    def press(self, message, label):
        """Do what the app does for a button."""
        [action] = [each for each in message["actions"] if each["label"] == label]
        assert action["url"].startswith(f"http://{self.address}/")
        urlopen(Request(action["url"], action["body"].encode(), method=action["method"])).close()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes


class Inbox:
    """Keeps each request. `/hang` never answers and `/refuse` answers 500."""

    def __init__(self, tls=None):
        self.tls = tls
        self.port, self.requests, self.released, self.server = free_port(), [], threading.Event(), None

    def start(self):
        inbox = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                inbox.requests.append(Received(self.path, dict(self.headers), body))
                if self.path == "/hang":
                    inbox.released.wait()
                    return
                self.send_response(500 if self.path == "/refuse" else 200)
                self.end_headers()

            do_GET = do_POST  # noqa: N815

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if self.tls:
            self.server.socket = self.tls.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def stop(self):
        self.released.set()
        if self.server:
            self.server.shutdown()
            self.server.server_close()

    def url(self, path):
        """For Apprise; `rto` lets a request hang for longer than any test."""
        return f"json://127.0.0.1:{self.port}/{path}?rto=600"

    def messages(self, path):
        return [json.loads(each.body) for each in self.requests if each.path == f"/{path}"]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
