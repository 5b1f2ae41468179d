#!/bin/bash
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$(realpath "$0")")/common.sh"

version=2.14.1
folder=/var/lib/zigbee2mqtt
usage="Runs Zigbee2MQTT $version in Docker, set up for adl-gateway. Run it with sudo, after install.sh.

  zigbee2mqtt.sh /dev/serial/by-id/STICK zstack|ember|deconz

The last word is the stick's chip family. Running it again keeps the settings and the paired devices."

[[ $# == 2 && $2 =~ ^(zstack|ember|deconz)$ ]] || refuse "$usage"
need_root
[[ -c $1 ]] || refuse "There is no stick at $1. Look in /dev/serial/by-id/."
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
# The old container runs on until the new image is here.
docker pull "koenkk/zigbee2mqtt:$version"
docker ps --all --quiet --filter 'name=^zigbee2mqtt$' | xargs -r docker stop | xargs -r docker rm
docker run --detach --name zigbee2mqtt --restart always --network host --log-driver journald \
    --device "$1:/dev/ttyACM0" --volume "$folder:/app/data" --volume /run/udev:/run/udev:ro \
    --env Z2M_ONBOARD_NO_SERVER=1 "koenkk/zigbee2mqtt:$version"
say "To pair devices: ssh -L 8080:127.0.0.1:8080 $(uname -n).local, then open http://localhost:8080"
