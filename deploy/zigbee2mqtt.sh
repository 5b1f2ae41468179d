#!/bin/bash
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$(realpath "$0")")/common.sh"

image=koenkk/zigbee2mqtt:2.14.1
folder=/var/lib/zigbee2mqtt
usage="Runs $image in Docker, set up for adl-gateway. Run it with sudo, after install.sh.

  zigbee2mqtt.sh /dev/serial/by-id/STICK zstack|ember|deconz

The last word is the stick's chip family. Running it again keeps the settings and the paired devices."

[[ $# == 2 && $2 =~ ^(zstack|ember|deconz)$ ]] || refuse "$usage"
need_root
[[ -c $1 && $1 =~ ^/dev/[A-Za-z0-9/_.+-]+$ ]] || refuse "There is no stick at $1. Look in /dev/serial/by-id/."
[[ -d /etc/mosquitto/adl-gateway ]] ||
    refuse "This needs the broker that install.sh sets up. For another, adapt $deploy/zigbee2mqtt/configuration.yaml."

install -d -m 700 "$folder"
if [[ ! -e $folder/configuration.yaml ]]; then
    sed "s/@ADAPTER@/$2/" "$deploy/zigbee2mqtt/configuration.yaml" >"$folder/configuration.yaml"
fi
password=$(secret zigbee2mqtt_password)
printf "password: '%s'\n" "${password//\'/\'\'}" >"$folder/secret.yaml"

# Debian 13 packs the client apart from the engine.
install_packages docker.io
command -v docker >/dev/null || install_packages docker-cli
docker pull "$image"
sed "s|@STICK@|$1|; s|@IMAGE@|$image|" "$deploy/zigbee2mqtt/zigbee2mqtt.service" >/etc/systemd/system/zigbee2mqtt.service
systemctl daemon-reload
systemctl --quiet enable zigbee2mqtt
systemctl restart zigbee2mqtt
say "To pair devices: ssh -L 8080:127.0.0.1:8080 $(uname -n).local, then open http://localhost:8080"
