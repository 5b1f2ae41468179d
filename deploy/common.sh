# shellcheck shell=bash disable=SC2034
# What the scripts in this folder share.
set -euo pipefail
umask 022
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

deploy=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
home=/opt/adl-gateway
settings=/etc/adl-gateway
data=/var/lib/adl-gateway

say() { printf '\n==> %s\n' "$*"; }

refuse() {
    printf '%s\n' "$*" >&2
    exit 2
}

need_root() { ((EUID == 0)) || refuse "Run this with sudo."; }

# A Pi that has just booted is often busy with its own updates, hence the wait for the lock.
install_packages() {
    local missing=() package
    for package; do
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    apt-get -qq update
    DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 install --no-install-recommends "${missing[@]}"
}

random_text() { python3 -c 'import secrets; print(secrets.token_hex(12))'; }

# Prints a secret, and first makes one up if there is none of that name.
secret() {
    if ! grep -qE "^[\"']?$1[\"']? *:" "$settings/secrets.yaml"; then
        [[ -z $(tail -c 1 "$settings/secrets.yaml") ]] || echo >>"$settings/secrets.yaml"
        printf '%s: "%s"\n' "$1" "$(random_text)" >>"$settings/secrets.yaml"
    fi
    "$home/current/bin/python" -I -c '
import sys, yaml
_, path, name = sys.argv
try:
    print(yaml.load(open(path, "rb"), yaml.BaseLoader)[name])
except (OSError, yaml.YAMLError, KeyError, TypeError):  # YAML errors quote the line, which holds a password.
    sys.exit(f"Cannot read {name} from {path}; adl-gateway check says why.")' "$settings/secrets.yaml" "$1"
}
