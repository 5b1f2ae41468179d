import ssl
import subprocess

import pytest

from gateway.daemon import outbound
from gateway.daemon.ntfy import ReplyTopic, replies
from gateway.daemon.outbound import RequestError, request
from tests.certificates import self_signed
from tests.mosquitto import free_port, program
from tests.notification_servers import Inbox


def fetch(url, timeout_s=30):
    with request(url, timeout_s) as response:
        return response.status


def test_https_needs_a_certificate_that_the_system_trusts(tmp_path, monkeypatch):
    openssl, trusted = program("openssl", "apt-get install openssl"), tmp_path / "trusted"
    trusted.mkdir()
    key, certificate = tmp_path / "key", trusted / "server.pem"
    self_signed(certificate, key)
    subprocess.run([openssl, "rehash", trusted], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setattr(outbound, "_tls", outbound._tls.__wrapped__)
    with Inbox(tls) as inbox:
        with pytest.raises(RequestError, match="not trusted"):
            fetch(f"https://127.0.0.1:{inbox.port}/ping")
        monkeypatch.setenv("SSL_CERT_DIR", str(trusted))
        assert fetch(f"https://127.0.0.1:{inbox.port}/grüße und so?a=%20") == 200
    assert [each.path for each in inbox.requests] == ["/gr%C3%BC%C3%9Fe%20und%20so?a=%20"]


def test_each_failure_is_named_without_the_url():
    with Inbox() as inbox:
        with pytest.raises(RequestError, match=r"^the server answered with status 500$"):
            fetch(f"http://127.0.0.1:{inbox.port}/refuse")
        with pytest.raises(RequestError, match=r"^TimeoutError$"):
            fetch(f"http://127.0.0.1:{inbox.port}/hang", 0.05)
    with pytest.raises(RequestError, match=r"^Connection refused$"):
        list(replies(ReplyTopic(f"http://127.0.0.1:{free_port()}/hush", None)))
