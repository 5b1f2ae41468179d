#!/bin/sh
# Rewrites the installer's pinned versions from pyproject.toml. Needs uv. Pass --upgrade to move them forward.
set -eu
cd "$(dirname "$0")/.."
pin() { uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command tools/pin.sh "$@"; }
pin "$@" pyproject.toml --output-file deploy/requirements.txt
pin "$@" deploy/build-requirements.in --constraint deploy/requirements.txt --output-file deploy/build-requirements.txt
