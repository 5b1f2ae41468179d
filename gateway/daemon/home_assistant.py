"""What Home Assistant needs to show the home as a device, by MQTT device discovery (Home Assistant 2024.11 on)."""

import json
from typing import Any

from gateway import __version__
from gateway.alerts.wording import Wording
from gateway.config.settings import Config
from gateway.model.status import State

_IN_FORCE = "as_datetime(mode.since) <= now() + timedelta(minutes=1)"
"""With a minute's grace for a clock that lags the gateway's."""


def discovery(config: Config) -> tuple[str, str]:
    """The topic and the payload, to be published retained."""
    # Hex keeps any home name within the characters that a discovery topic allows, and two names apart.
    node = "adl_gateway_" + "".join(c if c.isascii() and c.isalnum() else f"_{ord(c):x}_" for c in config.home.name)
    wording = Wording(config)
    components = {
        key: {"name": wording(f"entities.{key}"), "unique_id": f"{node}_{key}", **settings}
        for key, settings in _components(config.topic).items()
    }
    payload = {
        "device": {"identifiers": [node], "name": wording.home, "model": "adl-gateway", "sw_version": __version__},
        "origin": {"name": "adl-gateway", "sw_version": __version__},
        "availability_topic": f"{config.topic}/availability",
        "qos": 1,
        "components": components,
    }
    return f"{config.mqtt.home_assistant_topic}/device/{node}/config", json.dumps(payload)


def _components(topic: str) -> dict[str, dict[str, Any]]:
    def reads(platform: str, value: str, attributes: str = "", source: str = "status", **more: Any) -> dict[str, Any]:
        settings = {"platform": platform, "state_topic": f"{topic}/{source}", "value_template": _shown(value), **more}
        if attributes:
            settings["json_attributes_topic"] = f"{topic}/{source}"
            settings["json_attributes_template"] = _shown(f"{attributes} | tojson")
        return settings

    urgent = "value_json.alerts | selectattr('severity', 'eq', 'urgent') | list"
    last = "value_json.last_sign_of_life"
    month = ", ".join(f"{key}=value_json.{key}" for key in ("month", "df", "threshold", "significant", "changed"))
    away = f"{{% for mode in value_json.modes if mode.kind == 'away' and {_IN_FORCE} %}}"
    return {
        "status": reads(
            "sensor", "value_json.state", "dict(message=value_json.message)", device_class="enum", options=list(State)
        ),
        "last_activity": reads(
            "sensor", f"{last}.time if {last} else None", f"({last} or dict())", device_class="timestamp"
        ),
        "deadline": reads("sensor", "value_json.deadline", device_class="timestamp"),
        "chi2": reads("sensor", "value_json.chi2", f"dict({month})", "month", suggested_display_precision=2),
        "alerts": reads("sensor", "value_json.alerts | count", "dict(alerts=value_json.alerts)", icon="mdi:bell"),
        "urgent": reads("binary_sensor", f"'ON' if {urgent} else 'OFF'", device_class="problem"),
        "faults": reads(
            "sensor", "value_json.faults | count", "dict(faults=value_json.faults)", entity_category="diagnostic"
        ),
        "away": {
            "platform": "switch",
            "state_topic": f"{topic}/status",
            "value_template": away + "{{ 'ON' if loop.first }}{% else %}OFF{% endfor %}",
            "state_on": "ON",
            "state_off": "OFF",
            "command_topic": f"{topic}/command",
            "payload_on": _command("away"),
            "payload_off": _command("back"),
            "icon": "mdi:bag-suitcase",
        },
        "acknowledge": {
            "platform": "button",
            "command_topic": f"{topic}/command",
            "payload_press": _command("acknowledge"),
            "icon": "mdi:bell-check",
        },
    }


def _shown(expression: str) -> str:
    return "{{ " + expression + " }}"


def _command(name: str) -> str:
    return json.dumps({"command": name, "by": "Home Assistant"})
