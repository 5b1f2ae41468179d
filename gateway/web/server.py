"""Serves the page from two threads: one for the sockets, and one that answers."""

import logging
import socket
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

from waitress import wasyncore
from waitress.server import create_server

from gateway.config.settings import Config
from gateway.web.app import create_app
from gateway.web.backend import Backend

MAX_BODY_BYTES = 16 * 1024
MAX_HEADER_BYTES = 32 * 1024
MAX_CONNECTIONS = 60
IDLE_S = 20


class Page:
    def __init__(self, config: Config, backend: Backend) -> None:
        web, app = config.web, create_app(config, backend)
        family = socket.AF_INET6 if ":" in web.host else socket.AF_INET
        listener = socket.create_server((web.host, web.port), family=family)
        self.port: int = listener.getsockname()[1]
        self._sockets: dict[int, Any] = {}
        # With one thread a short queue is the normal state, and waitress would warn of each.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server: Any = create_server(
            app,
            map=self._sockets,
            sockets=[listener],
            threads=1,
            ident="adl-gateway",
            url_prefix=urlsplit(web.public_url or "").path,
            max_request_body_size=MAX_BODY_BYTES,
            max_request_header_size=MAX_HEADER_BYTES,
            connection_limit=MAX_CONNECTIONS,
            channel_timeout=IDLE_S,
            cleanup_interval=IDLE_S // 2,
            asyncore_loop_timeout=IDLE_S // 2,
            clear_untrusted_proxy_headers=False,  # The guard believes none of them, but must see that they are there.
            log_socket_errors=False,
        )
        self._thread = Thread(target=self._server.run, name="page", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Frees the port. A request that is being answered gets a second to finish."""
        if self._thread.is_alive():
            self._server.task_dispatcher.shutdown(timeout=1)
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
            self._thread.join()


def start_page(config: Config, backend: Backend) -> Page:
    """Binds at once, and raises `OSError` if it cannot."""
    return Page(config, backend)
