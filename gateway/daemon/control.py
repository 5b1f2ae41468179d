"""The Unix socket by which a command reaches the running daemon. Whoever may open `data_dir` may use it."""

import logging
import socket
import socketserver
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from gateway.model.commands import Command
from gateway.model.errors import InputError

SOCKET = "control"
MAX_REQUEST_BYTES = 65536
PATIENCE_S = 300

log = logging.getLogger(__name__)


class GetStatus(Struct, tag=True):
    pass


class Obey(Struct, tag=True):
    command: Command


class Reload(Struct, tag=True):
    pass


class Import(Struct, tag=True):
    staged: str


Request = GetStatus | Obey | Reload | Import


class _Reply(Struct):
    result: msgspec.Raw = msgspec.Raw(b"null")
    error: str | None = None
    bad_input: bool = False


def ask(data_dir: Path, request: Request) -> bytes | None:
    """The daemon's answer as JSON, or `None` where no daemon runs."""
    with socket.socket(socket.AF_UNIX) as channel:
        try:
            channel.connect(str(data_dir / SOCKET))
        except PermissionError:
            raise InputError(f"{data_dir} is closed to this user. Run this with sudo, or as its owner.") from None
        except OSError:
            return None
        channel.settimeout(PATIENCE_S)
        channel.sendall(msgspec.json.encode(request) + b"\n")
        line = channel.makefile("rb").readline()
    if not line:
        raise OSError("The daemon stopped before it answered.")
    reply = msgspec.json.decode(line, type=_Reply)
    if reply.error is not None:
        raise (InputError if reply.bad_input else OSError)(reply.error)
    return bytes(reply.result)


def serve(data_dir: Path, answer: Callable[[Request], object]) -> Callable[[], None]:
    """Answer from a thread until the returned function is called."""

    class Handler(socketserver.StreamRequestHandler):
        timeout = 10

        def handle(self) -> None:
            try:
                request = msgspec.json.decode(self.rfile.readline(MAX_REQUEST_BYTES), type=Request)
                reply = _Reply(msgspec.Raw(msgspec.json.encode(answer(request))))
            except (InputError, msgspec.DecodeError) as error:
                reply = _Reply(error=str(error), bad_input=True)
            except Exception as error:
                log.exception("A command failed.")
                reply = _Reply(error=f"The daemon could not do that: {getattr(error, 'orig', error)}")
            with suppress(OSError):
                self.wfile.write(msgspec.json.encode(reply) + b"\n")

    path = data_dir / SOCKET
    path.unlink(missing_ok=True)
    try:
        server = socketserver.UnixStreamServer(str(path), Handler)
    except OSError as error:
        log.error("Commands cannot reach the daemon: %s: %s.", path, error)
        return lambda: None
    threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
    return lambda: path.unlink(missing_ok=True)
