"""What Linux knows of a process."""

import os
import threading
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path


def cpu_s(pid):
    """Of all its threads. The id is the one that clock_getcpuclockid(3) gives, which Python does not wrap."""
    return time.clock_gettime(~pid * 8 + 2)


def resident_mib(pid):
    return _field(pid, "status", "VmRSS") / 1024


def peak_mib(pid):
    return _field(pid, "status", "VmHWM") / 1024


def written_mb(pid):
    """Pages sent to the disk, by the process and by the children that it has waited for."""
    return _field(pid, "io", "write_bytes") / 1e6


def _field(pid, file, name):
    return int(Path(f"/proc/{pid}/{file}").read_text().partition(f"\n{name}:")[2].split()[0])


class ChildPeaks:
    """The peak memory of each kind of child. Sampled, since getrusage counts the parent's memory at the fork too."""

    def __init__(self, pid=None):
        self.mib = defaultdict(float)
        self._tasks, self._done = Path(f"/proc/{pid or os.getpid()}/task"), threading.Event()

    def __enter__(self):
        threading.Thread(target=self._sample, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._done.set()

    def _children(self):
        with suppress(OSError):  # A thread has just ended.
            return " ".join(path.read_text() for path in self._tasks.glob("*/children")).split()
        return []

    def _sample(self):
        while not self._done.wait(0.02):
            for child in self._children():
                with suppress(OSError, IndexError, ValueError):  # It has just ended, or is not Python.
                    words = Path(f"/proc/{child}/cmdline").read_text().split("\0")
                    # After `-m` and a module come the command, or the daemon's `module:job`.
                    job = words[words.index("-m") + 2].rpartition(":")[2]
                    if job != "run":  # Between fork and exec, a child still looks like the daemon.
                        self.mib[job] = max(self.mib[job], peak_mib(child))
