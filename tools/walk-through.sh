#!/bin/bash
# The steps of docs/install.md and docs/maintenance.md, each checked. Only for the root that clean-root.sh boots.
set -euo pipefail
[[ $(systemd-detect-virt) == systemd-nspawn && -d /src/deploy ]] || { echo "Run tools/clean-root.sh." >&2 && exit 2; }
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"; tail -n 8 /root/install.log; journalctl -u adl-gateway -n 25' ERR
set -E
settings=/etc/adl-gateway
data=/var/lib/adl-gateway

step() { printf '\n--- %s\n' "$*"; }
fails() { ! "$@"; }
installer() { /src/deploy/install.sh "$@" &>/root/install.log; }
as_technician() { runuser -u technician -- sh -c "cd && $*"; }
service_property() { systemctl show --value -p "$1" "${2:-adl-gateway}"; }
events() { adl-gateway export | wc -l; }
more_events_than() { (($(events) > $1)); }
version_is() { [[ $(adl-gateway --version) == *"$1" ]] && systemctl --quiet is-active adl-gateway; }
set_version() { sed -i "s/^__version__ = .*/__version__ = \"$1\"/" /src/gateway/__init__.py; }
pid_is_not() { [[ $(service_property MainPID) != "$1" ]] && systemctl --quiet is-active adl-gateway; }

soon() {
    local give_up=$((SECONDS + 240))
    until "$@"; do
        ((SECONDS < give_up)) || return 1
        sleep 1
    done
}

devices() {
    systemctl stop devices 2>/dev/null || true
    systemd-run --quiet --collect --unit devices /opt/adl-gateway/current/bin/python /src/tools/simulated_devices.py "$@"
    sleep 5
}

# The root has the host's clock, which need not be set from the network.
doctor() { { adl-gateway doctor --json "$@" || true; } | { grep -v 'not set from the network' || true; } >/root/doctor.json; }

found() {
    local check
    for check; do grep "\"check\":\"$check\"" /root/doctor.json; done
}

# Any file system other than the card's will do.
plug_in_stick() {
    mkdir -p /mnt/backup
    mount -t tmpfs stick /mnt/backup
    install -d -m 700 -o adl-gateway -g adl-gateway /mnt/backup/adl-gateway
}

first_visit() {
    useradd --create-home technician
    chmod 700 /home/technician
    echo 'technician ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/technician

    step "Install, and draft the device map"
    installer --name flat-12
    tail -n 7 /root/install.log
    devices
    as_technician sudo adl-gateway discover --write
    as_technician sudo adl-gateway check

    step "doctor finds what is not set yet"
    doctor
    found recipient heartbeat backup detector

    step "Recipients, heartbeat and backups, by removing # signs; then the test alert"
    sed -i -E 's|^#(caregiver\|technician)_url.*|\1_url: "json://127.0.0.1:8099/\1"|' $settings/secrets.yaml
    sed -i 's|^#heartbeat_url.*|heartbeat_url: "http://127.0.0.1:8099/heartbeat"|' $settings/secrets.yaml
    sed -i -E 's/^#(notify|  - |heartbeat|backup)/\1/' $settings/home.yaml
    sed -i 's/audience: technician/&, quiet_hours: 00:00-00:00/' $settings/home.yaml
    plug_in_stick
    systemctl restart adl-gateway
    as_technician sudo adl-gateway test-alert --urgent
    grep '^/caregiver' /root/phone.log
    soon grep -q '^/heartbeat' /root/phone.log
    adl-gateway watch --events --seconds 12
    soon more_events_than 1
    adl-gateway status
    doctor
    fails grep '"level":"problem"' /root/doctor.json

    step "Within its sandbox the service reloads, serves the page and backs up to the stick"
    systemctl reload adl-gateway
    soon python3 -c 'import urllib.request; urllib.request.urlopen("http://127.0.0.1:8480/")'
    soon compgen -G '/mnt/backup/adl-gateway/*.zip'

    step "Nobody but the service's user can read data or secrets"
    [[ -z $(find $settings $data ! -type l \( -perm /go=rwx -o ! -user adl-gateway \) | tee -a /dev/stderr) ]]
    systemd-analyze security adl-gateway | tail -n 1

    step "The command reads a file in the technician's private folder"
    as_technician "umask 077; printf 'time,device,event\n2025-01-02 07:00,kettle,on\n' >old.csv; adl-gateway import old.csv"
    adl-gateway export | grep 2025-01-02

    step "doctor finds each planted fault"
    devices renamed polled availability telemetry clock mute
    mount --mkdir -t tmpfs -o size=1m,uid=adl-gateway full /mnt/full
    sed 's|^devices:|data_dir: /mnt/full\n&\n  hall: {kind: motion, source: zigbee2mqtt, name: hall motion}|' \
        $settings/home.yaml >$settings/planted.yaml
    mv /etc/mosquitto/conf.d/adl-gateway-queue.conf /root/
    systemctl reload mosquitto
    doctor --config $settings/planted.yaml
    found renamed never_heard polled availability telemetry clock disk queue
    rm $settings/planted.yaml
    installer logins
    devices

    step "systemd restarts a gateway that dies, and one that hangs"
    for signal in KILL STOP; do
        pid=$(service_property MainPID)
        kill -$signal "$pid"
        soon pid_is_not "$pid"
    done
    journalctl -u adl-gateway | grep 'Watchdog timeout'

    step "A bad edit is refused, and the service tells the technician"
    cp $settings/home.yaml /root/good.yaml
    echo 'notfy: []' >>$settings/home.yaml
    fails adl-gateway reload
    soon grep -iE '^/technician.*(configuration|settings)' /root/phone.log
    journalctl -u adl-gateway --output cat >/root/journal.log
    fails grep -E 'Traceback|Permission denied|not permitted|Read-only' /root/journal.log
}

after_power_cut() {
    step "With no network and the bad edit, the gateway comes up and records"
    soon systemctl --quiet is-active adl-gateway
    cat /root/good.yaml >$settings/home.yaml
    adl-gateway reload
    before=$(events)
    devices
    soon more_events_than "$before"
}

later_visits() {
    plug_in_stick
    step "Upgrade"
    first_version=$(adl-gateway --version)
    set_version 90.0
    broker=$(service_property MainPID mosquitto)
    installer
    version_is 90.0
    ls $data/before-upgrade-*/*.zip
    [[ $(service_property MainPID mosquitto) == "$broker" ]]

    step "An upgrade that does not start is taken back"
    set_version 91.0
    cp /src/systemd/adl-gateway.service /root/
    sed -i 's/adl-gateway run$/adl-gateway run --no-such-option/' /src/systemd/adl-gateway.service
    fails installer
    tail -n 3 /root/install.log
    cp /root/adl-gateway.service /src/systemd/
    version_is 90.0

    step "The way back keeps what was recorded since"
    before=$(events)
    /opt/adl-gateway/current/deploy/install.sh rollback
    version_is "$first_version"
    more_events_than $((before - 1))

    step "The way back from a version that changed the database"
    installer
    systemctl stop adl-gateway
    runuser -u adl-gateway -- python3 -c "import sqlite3
sqlite3.connect('$data/gateway.db').executescript('UPDATE alembic_version SET version_num = 99')"
    installer rollback
    grep restoring /root/install.log
    version_is "$first_version"
    more_events_than $((before - 1))

    step "A new card: the history is back, and the devices log in with their old passwords"
    adl-gateway backup
    password=$(grep ^tasmota_password $settings/secrets.yaml)
    before=$(events)
    systemctl stop devices
    installer uninstall --purge <<<purge
    fails id adl-gateway
    installer
    chown -R adl-gateway: /mnt/backup/adl-gateway
    backups=(/mnt/backup/adl-gateway/*)
    adl-gateway restore "${backups[-1]}"
    installer logins
    systemctl restart adl-gateway
    grep -qxF "$password" $settings/secrets.yaml
    more_events_than $((before - 1))
    before=$(events)
    devices
    soon more_events_than "$before"

    step "Moving out leaves no history and no backup"
    installer
    systemctl stop devices adl-gateway
    adl-gateway erase --yes
    [[ -z $(find $data /mnt/backup -name '*.db*' -o -name '*.zip' | tee -a /dev/stderr) ]]
    installer uninstall --purge <<<purge
    [[ ! -e /opt/adl-gateway && ! -e $data && ! -e $settings && ! -e /var/lib/mosquitto/mosquitto.db ]]
}

broker_in_use() {
    step "A broker that is in use keeps its listener and its retained messages, and gains a queue"
    apt-get -qq update
    apt-get -qq install mosquitto mosquitto-clients &>/root/install.log
    printf 'listener 1883\nallow_anonymous true\n' >/etc/mosquitto/conf.d/mine.conf
    systemctl restart mosquitto
    mosquitto_pub -h 127.0.0.1 -t mine -m kept -q 1 -r
    fails installer --broker own
    installer
    broker=$(service_property MainPID mosquitto)
    echo 'devices: {tv: {kind: plug, source: tasmota, name: tv}}' >>$settings/home.yaml
    doctor
    fails grep -E '"check":"(queue|broker|publish)"' /root/doctor.json
    found recipient
    installer uninstall
    [[ $(service_property MainPID mosquitto) == "$broker" && -e $settings/home.yaml ]]
    [[ $(mosquitto_sub -h 127.0.0.1 -t mine -C 1 -W 10) == kept ]]
}

"${1//-/_}"
