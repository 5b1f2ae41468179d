#!/bin/bash
# Boots a fresh Debian under systemd, in a network of its own, and walks through the life of an installation there.
#
#   sudo tools/clean-root.sh bookworm|trixie FOLDER
#
# Needs Debian's debootstrap, iproute2, slirp4netns and systemd-container. PREPARE_ROOT may name a program that is
# called with the new root, to give it a proxy or certificates.
set -euo pipefail
suite=${1:?the Debian release} folder=$(realpath -m "${2:?a folder to work in}")
project=$(realpath "$(dirname "$0")/..")
base=$folder/$suite-base root=$folder/$suite-root network=adl-gateway-$$

[[ -d $base ]] ||
    debootstrap --variant=minbase --include=ca-certificates,dbus,git,sudo,systemd-sysv "$suite" "$base"
rm -rf --one-file-system "$root"
cp -a "$base" "$root"
cp /etc/resolv.conf "$root/etc/"
echo raspberrypi >"$root/etc/hostname"
echo "127.0.0.1 localhost raspberrypi" >"$root/etc/hosts"
"${PREPARE_ROOT:-true}" "$root"
mkdir "$root/src"
git -C "$project" ls-files -z --cached --others --exclude-standard | tar -c -C "$project" --null -T - | tar -x -C "$root/src"

# The root can fetch packages, and nothing that it listens on can be reached from outside.
connect() {
    slirp4netns --configure --disable-host-loopback --netns-type=path "/run/netns/$network" tap0 &>/dev/null &
    uplink=$!
}

inside() { nsenter --all --target "$(pgrep --parent "$nspawn")" env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin "$@"; }

boot() {
    SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 systemd-nspawn --quiet --boot --directory "$root" \
        --register=no --keep-unit --resolv-conf=off --timezone=off --console=passive \
        --network-namespace-path "/run/netns/$network" &>"$folder/$suite-console.log" &
    nspawn=$!
    until inside systemctl --quiet is-active basic.target 2>/dev/null; do
        kill -0 "$nspawn"
        sleep 1
    done
}

ip netns add "$network"
trap 'jobs -p | xargs -r kill; wait; ip netns delete "$network"' EXIT
connect
boot
inside /src/tools/walk-through.sh first-visit

# Every process dies at once, and the network does not come back. Unlike a real power cut, this loses no written page.
kill -KILL "$(pgrep --parent "$nspawn")" "$uplink"
wait || true
boot
inside /src/tools/walk-through.sh after-power-cut

connect
inside /src/tools/walk-through.sh later-visits
inside /src/tools/walk-through.sh broker-in-use
echo "The walk-through passed on $suite."
