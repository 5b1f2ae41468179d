#!/bin/sh
# Builds the gateway's Python environment, at the pinned versions, in the folder given. install.sh calls it.
set -eu
environment=${1:?usage: environment.sh FOLDER}
deploy=$(dirname "$(realpath "$0")")

# The build tools are pinned too, so pip must not fetch its own.
install() { "$environment/bin/pip" install --disable-pip-version-check --no-deps --no-build-isolation --prefer-binary "$@"; }

python3 -m venv "$environment"
install --requirement "$deploy/build-requirements.txt"
install --requirement "$deploy/requirements.txt"
install "$deploy/.."
"$environment/bin/pip" check --disable-pip-version-check
"$environment/bin/python" -c 'import hdbscan'
