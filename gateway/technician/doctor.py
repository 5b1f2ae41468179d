"""Everything that would make the gateway miss something, each with its fix."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from gateway.config.loading import load_config
from gateway.config.settings import Config, DeviceKind, Source
from gateway.devices.listener import LONGEST_HEARTBEAT_S, Listener
from gateway.devices.uses import on_watts
from gateway.model.events import Message
from gateway.model.readings import DeviceState
from gateway.model.time import iso
from gateway.technician import (
    daemon_checks,
    machine_checks,
    queue_check,
    settings_checks,
    tasmota_checks,
    zigbee_checks,
)
from gateway.technician.advice import Advice, Level
from gateway.technician.connection import BrokerError
from gateway.technician.memory import recall
from gateway.technician.survey import survey
from gateway.technician.tasmota_hosts import tasmota_hosts
from gateway.technician.zigbee_network import zigbee_network
from gateway.watch.faults import Fault, symptoms

_TRY_IT = "Set it off under 'adl-gateway watch'."
_REACH = "Check its power or battery, and that it is within radio range."
_SYMPTOMS = {
    Fault.OFFLINE: ("It is offline.", _REACH),
    Fault.FLOODING: ("It reports more than a person can cause, and is ignored.", "Check its wiring, or replace it."),
    Fault.NO_FIELD: ("It has never sent the expected value.", f"{_TRY_IT} If none comes, set 'field' or 'channel'."),
    Fault.RELAY_OFF: ("Its relay is off, so the appliance has no power.", "Press the button on the plug."),
    Fault.FROZEN: ("Its wattage has frozen.", "Pull the plug out for a moment."),
    Fault.BATTERY: ("Its battery is low.", "Replace the battery."),
}


def examine(path: Path, seconds: float) -> list[Advice]:
    config = load_config(path)
    memory = recall(config)
    advice = [*memory.advice, *settings_checks.check(config), *machine_checks.check(config, memory.last_event)]
    advice += daemon_checks.check(config, path)
    try:
        heard = survey(config.mqtt, seconds)
        advice += queue_check.check(config)
    except BrokerError as error:
        advice.append(Advice("broker", error.cause, error.fix))
    else:
        advice += _on_the_broker(config, heard, memory.states)
    return sorted(advice, key=lambda each: list(Level).index(each.level))


def _on_the_broker(config: Config, heard: Sequence[Message], states: dict[str, DeviceState]) -> list[Advice]:
    listener = Listener(config, states)
    for message in heard:
        listener.hear(message)
    network, hosts = zigbee_network(heard, config.mqtt.zigbee2mqtt_topic), tasmota_hosts(heard, config.mqtt)
    advice = [*tasmota_checks.check(config, hosts, listener), *machine_checks.check_against_devices(heard, hosts)]
    if any(device.source is Source.ZIGBEE2MQTT for device in config.devices.values()):
        advice += zigbee_checks.check(config, network, heard, listener)
    absent = {each.device for each in advice if each.check in ("renamed", "unknown_device", "prefix")}
    for key in config.devices:
        advice += [] if key in absent else _device(config, key, listener.states[key])
    if listener.bad_payloads:
        cause = f"Messages that cannot be read: {listener.bad_payloads}. The last was from {listener.last_bad}."
        advice.append(Advice("bad_payload", cause, "Check that device's 'name', 'kind' and 'field'."))
    if [each.payload for each in heard if each.topic == f"{config.topic}/availability"][-1:] != [b"online"]:
        fix = "Start it: systemctl restart adl-gateway. If it stops again, see: journalctl -u adl-gateway"
        advice.append(Advice("daemon", "The gateway is not connected to the broker, so nobody is watching.", fix))
    found = [*network.found(), *(each for host in hosts.values() for each in host.found())]
    if unmapped := [each.title for each in found if not each.is_among(config.devices.values())]:
        cause = f"On the broker but not in the configuration: {', '.join(dict.fromkeys(unmapped))}."
        advice.append(Advice("unmapped", cause, "To add them: adl-gateway discover --write", level=Level.NOTE))
    return advice


def _device(config: Config, key: str, state: DeviceState) -> Iterator[Advice]:
    now = time.time()
    for symptom in symptoms(config, key, state, told=set()):
        if symptom.fault in _SYMPTOMS:
            yield Advice(symptom.fault, *_SYMPTOMS[symptom.fault], key)
        elif symptom.since is not None and now - symptom.since >= symptom.wait_s:
            is_plug = config.devices[key].kind is DeviceKind.PLUG
            fix = f"Raise 'on_watts' above its standby; it is {on_watts(config, key):g}." if is_plug else _TRY_IT
            yield Advice("stuck", f"It has been active since {iso(symptom.since, config.zone)}.", fix, key)
    if state.online is False:
        return
    if state.last_heard is None:
        yield Advice("never_heard", "It has never been heard.", f"{_TRY_IT} If nothing comes, check its 'name'.", key)
    elif now - state.last_heard > LONGEST_HEARTBEAT_S:
        yield Advice("mute", f"It was last heard at {iso(state.last_heard, config.zone)}.", f"{_TRY_IT} {_REACH}", key)
