"""HTTP from the resident process, which has no room for more than the standard library."""

import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import quote, unquote, urlsplit

from gateway import __version__


class RequestError(Exception):
    """Its text holds no part of the URL, which is a secret."""


@cache
def _tls() -> ssl.SSLContext:
    # From the hashed folder OpenSSL loads only the authority that it needs; the whole bundle costs 1.3 MiB more.
    return ssl.create_default_context(capath=ssl.get_default_verify_paths().capath)


@contextmanager
def request(
    url: str, timeout_s: float, authorization: str | None = None, body: bytes | None = None
) -> Iterator[HTTPResponse]:
    """GET, or POST with a body. Anything but success raises, and no redirect is followed."""
    try:
        parts, headers = urlsplit(url), {"User-Agent": f"adl-gateway/{__version__}"}
        if parts.username:
            login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            authorization = f"Basic {b64encode(login.encode()).decode()}"
        if authorization:
            headers["Authorization"] = authorization
        host = parts.netloc.rpartition("@")[2]
        connection = (
            HTTPSConnection(host, timeout=timeout_s, context=_tls())
            if parts.scheme == "https"
            else HTTPConnection(host, timeout=timeout_s)
        )
        with closing(connection):
            target = quote((parts.path or "/") + "?" * bool(parts.query) + parts.query, safe="%/?&=:@+,;$!*'()")
            connection.request("GET" if body is None else "POST", target, body, headers)
            with connection.getresponse() as response:
                if response.status // 100 != 2:
                    raise RequestError(f"the server answered with status {response.status}")
                yield response
    except (OSError, HTTPException, ValueError) as error:
        untrusted = isinstance(error, ssl.SSLCertVerificationError)
        cause = "the server's certificate is not trusted" if untrusted else getattr(error, "strerror", None)
        raise RequestError(cause or type(error).__name__) from None
