"""`test-alert`: a message to every recipient, by the same way as a real one, and what became of it."""

import argparse
import secrets
import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec
from msgspec import Struct

from gateway.alerts.letters import trial_letter
from gateway.config.loading import load_config
from gateway.config.settings import Config, Recipient
from gateway.daemon.courier import deliver
from gateway.daemon.ntfy import replies
from gateway.daemon.outbound import RequestError, request
from gateway.daemon.sending import reply_topic
from gateway.model.errors import InputError
from gateway.technician import daemon_checks

AT_ONCE = 4
PROBE_TIMEOUT_S = 20


class Result(Struct, frozen=True):
    recipient: str
    ok: bool
    error: str | None
    buttons: bool | None = None
    """Whether the answers on an ntfy notification would reach the gateway."""
    buttons_error: str | None = None


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--urgent", action="store_true", help="ring as an urgent alert does, to try a muted phone")
    parser.add_argument("--to", metavar="NAME", action="append", help="only this recipient; may be repeated")
    parser.epilog = "Quiet hours are ignored. The exit status is 1 if a recipient could not be reached."


def run(arguments: argparse.Namespace) -> int:
    config = load_config(arguments.config)
    names = [recipient.name for recipient in config.notify]
    if not names:
        example = '{name: daughter, url: "ntfys://ntfy.example/long-random-topic"}'
        raise InputError(f"{arguments.config}: notify: there is no recipient. Add one such as {example}.")
    if unknown := [name for name in arguments.to or () if name not in names]:
        raise InputError(f"--to: there is no recipient '{unknown[0]}'; there are {', '.join(names)}.")
    chosen = [recipient for recipient in config.notify if recipient.name in (arguments.to or names)]
    failed = False
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for result in pool.map(lambda recipient: _try(config, recipient, arguments.urgent), chosen):
            print(msgspec.json.encode(result).decode() if arguments.json else _described(result), flush=True)
            failed |= not result.ok
    # A test that arrives proves nothing while the daemon still runs without that recipient.
    for advice in daemon_checks.check(config, arguments.config):
        if advice.check == "reload":
            print(advice.cause, advice.fix, file=sys.stderr)
    return int(failed)


def _try(config: Config, recipient: Recipient, urgent: bool) -> Result:
    error = deliver(config, recipient, trial_letter(config, recipient, urgent))
    if error or not (topic := reply_topic(recipient.url)):
        return Result(recipient.name, not error, error)
    probe, name = f"test {secrets.token_hex(8)}", "the topic's name with '-answers' added"
    try:
        with request(topic.url, PROBE_TIMEOUT_S, body=probe.encode()):
            pass
    except RequestError as refusal:
        return Result(recipient.name, True, None, False, f"{refusal}. Let everyone write to {name}")
    try:
        heard = probe in replies(topic, poll=True)
    except RequestError as refusal:
        return Result(recipient.name, True, None, False, f"{refusal}. Let the gateway's login read {name}")
    return Result(
        recipient.name, True, None, heard, None if heard else "the server keeps no messages. Turn its cache on"
    )


def _described(result: Result) -> str:
    if not result.ok:
        return f"{result.recipient}: FAILED: {result.error}."
    buttons = {
        None: "",
        True: " Answer buttons work.",
        False: f" Answer buttons will NOT work: {result.buttons_error}.",
    }
    return f"{result.recipient}: sent.{buttons[result.buttons]}"
