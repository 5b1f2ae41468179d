"""The certificates that the configuration names."""

import ssl

from gateway.config.settings import Mqtt


def tls_context(mqtt: Mqtt) -> ssl.SSLContext:
    """Raises `OSError` where a file is not what it should be."""
    context = ssl.create_default_context(cafile=mqtt.ca_file)
    if mqtt.cert_file:
        context.load_cert_chain(mqtt.cert_file, mqtt.key_file, password="")
    return context
