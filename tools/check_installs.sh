#!/usr/bin/env bash
# Installed outside the checkout, from a wheel and from a git URL, the gateway must give what it gives here.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$checkout/.venv/bin/python" - <<'PYTHON'
import json
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from gateway.demo.resident import DEVICES, live
from gateway.recordings.events import write_events

home = {"name": "flat", "timezone": "UTC"}
Path("home.yaml").write_text(json.dumps({"home": home, "data_dir": "data", "devices": DEVICES}))
with Path("events.csv").open("w") as file:
    write_events(live(date(2026, 1, 1), date(2026, 4, 5), ZoneInfo("UTC")), file, ZoneInfo("UTC"))
PYTHON

use() {
    rm -rf data
    "$1/bin/adl-gateway" replay events.csv --config home.yaml --json
    "$1/bin/adl-gateway" import events.csv --config home.yaml
    "$1/bin/adl-gateway" export --config home.yaml
}

use "$checkout/.venv" >expected
"$checkout/.venv/bin/python" -m venv env
pip() { env/bin/pip --quiet --disable-pip-version-check "$@"; }
pip wheel --no-deps --wheel-dir wheel "$checkout"
for source in wheel/*.whl "git+file://$checkout"; do
    pip install "$source"
    use env | cmp - expected
    # The page's files must have come along too.
    diff -r -x __pycache__ "$checkout/gateway" env/lib/python*/site-packages/gateway
    pip uninstall --yes adl-gateway
    echo "Installed from $source, it runs the same."
done
