"""Heavy or fragile work runs in a short-lived process, where a crash, a hang or its memory cannot harm the watch."""

import logging
import os
import pickle
import signal
import subprocess
import sys
from importlib import import_module
from typing import Any

from gateway.model.errors import InputError

_running: set[subprocess.Popen[bytes]] = set()


class ChildError(Exception):
    """The child died or ran out of time."""


def run_child(target: str, *arguments: object, timeout_s: float) -> Any:
    """Call `module:function` in a child; return what it returns, or raise its `InputError`.

    Arguments travel through a pipe, so that no secret shows in the list of processes.
    """
    environment = {name: value for name, value in os.environ.items() if name != "NOTIFY_SOCKET"}
    command = [sys.executable, "-P", "-m", __name__, target, str(timeout_s)]
    try:
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
    except OSError as error:
        raise ChildError(f"{target} could not be started: {error}") from None
    _running.add(child)
    try:
        output, _ = child.communicate(pickle.dumps(arguments), timeout_s)
    except subprocess.TimeoutExpired:
        child.kill()
        child.communicate()
        raise ChildError(f"{target} did not finish within {timeout_s:g} s") from None
    finally:
        _running.discard(child)
    if child.returncode:
        raise ChildError(f"{target} ended with status {child.returncode}")
    result = pickle.loads(output)
    if isinstance(result, Exception):
        raise result
    return result


def end_children() -> None:
    for child in list(_running):
        child.kill()


def _serve(target: str, timeout_s: str) -> None:
    signal.alarm(int(float(timeout_s)) + 5)  # Ends a child whose parent was killed.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    logging.basicConfig(format="%(message)s")
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library's stray print must not end up in the result.
    module, _, function = target.partition(":")
    try:
        result = getattr(import_module(module), function)(*pickle.load(sys.stdin.buffer))
    except InputError as error:
        result = error
    with results:
        pickle.dump(result, results)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
