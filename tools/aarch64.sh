#!/bin/bash
# Builds the installer's Python environment for a Raspberry Pi's processor, under emulation, and clusters with it.
#
#   sudo tools/aarch64.sh bookworm|trixie FOLDER
#
# Needs Linux 6.7 or later and Debian's debootstrap and qemu-user-static. PREPARE_ROOT may name a program that is
# called with the new root, to give it a proxy or certificates.
set -euo pipefail
suite=${1:?the Debian release} root=$(realpath -m "${2:?a folder for the new root}")
project=$(realpath "$(dirname "$0")/..")

if [[ ! -d $root ]]; then
    debootstrap --foreign --arch=arm64 --variant=minbase \
        --include=ca-certificates,gcc,libc6-dev,python3-dev,python3-venv "$suite" "$root"
    # Configuring the packages under emulation is slow, and a compiler does not need it.
    for package in "$root"/var/cache/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$root"
    done
fi
cp /etc/resolv.conf "$root/etc/"
"${PREPARE_ROOT:-true}" "$root"
mkdir -p "$root/src"
git -C "$project" ls-files -z | tar -c -C "$project" --null -T - | tar -x -C "$root/src"

cat >"$root/build.sh" <<'END'
set -eu
/src/deploy/environment.sh /environment
/environment/bin/python -c '
import platform, hdbscan, numpy
points = numpy.r_[numpy.arange(20.0), 1000 + numpy.arange(20.0)].reshape(-1, 1)
assert hdbscan.HDBSCAN(min_cluster_size=12).fit_predict(points).max() == 1
print("hdbscan clusters on", platform.machine(), "with Python", platform.python_version())'
END
# The emulator is registered in a namespace of its own, so the host keeps no trace of it.
# shellcheck disable=SC2016
unshare --map-root-user --mount sh -ec '
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
    mount --rbind /dev "$0/dev"
    mount --rbind /proc "$0/proc"
    exec chroot "$0" env -i PATH=/usr/bin sh /build.sh' "$root"
