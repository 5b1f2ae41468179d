"""Self-signed certificates for servers that tests start."""

import subprocess

from tests.mosquitto import program


def self_signed(certificate, key, name="IP:127.0.0.1"):
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -addext"
    openssl = program("openssl", "apt-get install openssl")
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([openssl, *request.split(), f"subjectAltName={name}", *files], check=True, capture_output=True)
