"""The trials that both programs undergo. Each takes a subject that has not been started, and returns its figures."""

import threading
import time
from statistics import median

from tools.bench.meters import cpu_s, resident_mib, written_mb
from tools.bench.rig import Sensors

BURST = 20_000
PACED_S, PACED_A_SECOND = 120, 2
KILL_STREAM, KILL_A_SECOND, KILL_AFTER_S = 1100, 50, 7.7
LAST_COMMIT_S = 6
"""Both commit within 5 s."""


def burst(subject):
    subject.start()
    subject.settle()
    pid = subject.process.pid
    with Sensors(subject.broker) as sensors:
        size, cpu = subject.stored_bytes(), cpu_s(pid)
        sensors.send(BURST)
        stored = _once_stored(subject, sensors, patience_s=180)
        assert stored == subject.expected(sensors), f"{subject.name} stored {stored}"
        return {
            "CPU a message (ms)": (cpu_s(pid) - cpu) / BURST * 1000,
            "Bytes stored an event": (subject.stored_bytes() - size) / stored,
        }


def paced(subject):
    subject.start()
    subject.settle()
    pid = subject.process.pid
    with Sensors(subject.broker) as sensors:
        written = written_mb(pid)
        sensors.send(PACED_S * PACED_A_SECOND, PACED_A_SECOND)
        time.sleep(LAST_COMMIT_S)
        written = written_mb(pid) - written
        assert subject.stored() == subject.expected(sensors)
        return {"Written in 2 min (MB)": written, "Resident after that (MiB)": resident_mib(pid)}


def start(subject):
    seconds = []
    for _ in range(4):
        seconds.append(subject.start())
        subject.settle()
        subject.process.terminate()
        subject.process.wait()
    return {"First start until subscribed (s)": seconds[0], "Later starts (s)": median(seconds[1:])}


def kill(subject):
    subject.start()
    subject.settle()
    with Sensors(subject.broker) as sensors:
        stream = threading.Thread(target=sensors.send, args=(KILL_STREAM, KILL_A_SECOND))
        stream.start()
        time.sleep(KILL_AFTER_S)
        subject.kill()
        subject.start()
        stream.join()
        time.sleep(LAST_COMMIT_S)
        lost = subject.expected(sensors) - _once_stored(subject, sensors, patience_s=10)
        return {"Lost across a kill -9 (below 0: doubled)": lost}


def _once_stored(subject, sensors, patience_s):
    give_up = time.monotonic() + patience_s
    while (stored := subject.stored()) < subject.expected(sensors) and time.monotonic() < give_up:
        time.sleep(0.25)
    return stored
