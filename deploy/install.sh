#!/bin/bash
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$(realpath "$0")")/common.sh"
source "$deploy/broker.sh"

usage="Installs adl-gateway on 64-bit Raspberry Pi OS or Debian, 12 or 13. Run it with sudo.

  install.sh [--name NAME] [--broker own|none]
      Install, or upgrade to this checkout. NAME names a new home (default: the host name).
      Without a broker on this machine, Mosquitto is set up; one that was here before only gains queue settings.
      --broker own    set up logins on a Mosquitto that was here before but has none
      --broker none   install and change no broker
  install.sh logins               Give the broker the passwords in secrets.yaml, as after a restore.
  install.sh rollback             Go back to the version before the last upgrade.
  install.sh uninstall [--purge]  Remove the program; with --purge also the history, settings and our broker."

unit=/etc/systemd/system/adl-gateway.service
command=/usr/local/bin/adl-gateway

check_system() {
    [[ $(dpkg --print-architecture) =~ ^(arm64|amd64)$ ]] ||
        refuse "This is a 32-bit system, for which numpy and scipy are not built. Write the 64-bit image to the card."
    [[ -d /run/systemd/system ]] || refuse "systemd is not running here. Run the installer on the booted system."
    [[ $(cat /etc/debian_version) =~ ^(12|13)\. ]] || say "Made for Debian 12 and 13; this system is untried."
    (($(df --output=avail -BM /opt | tr -dc 0-9) >= 1500)) || refuse "The installation needs 1.5 GB free under /opt."
}

create_user() {
    id adl-gateway &>/dev/null ||
        useradd --system --user-group --home-dir "$data" --no-create-home --shell /usr/sbin/nologin adl-gateway
    install -d -m 700 -o adl-gateway -g adl-gateway "$data" "$settings"
}

# Each version has an environment of its own, so the one that runs is untouched until the new one is whole.
build_release() {
    say "Building the environment; a Pi compiles hdbscan the first time, which takes a while"
    PIP_CACHE_DIR=/var/cache/adl-gateway "$deploy/environment.sh" "$1" ||
        refuse "The build failed; the lines above say why. A gateway that was running still is."
    cp -r "$deploy" "$deploy/../systemd" "$1/"
}

write_first_settings() {
    local name=$1 broker=$2 zone
    if [[ ! -e $settings/secrets.yaml ]]; then
        cp "$deploy/secrets.yaml" "$settings/"
    fi
    if [[ ! -e $settings/home.yaml ]]; then
        zone=$(timedatectl show --value -p Timezone)
        sed -e "s|@NAME@|$name|; s|@TIMEZONE@|$zone|; s|@RANDOM@|$(random_text)|" \
            "$deploy/home.yaml" >"$settings/home.yaml"
        [[ $broker == own ]] || sed -i -E 's/^(  (username|password):)/#\1/' "$settings/home.yaml"
    fi
    chown -R adl-gateway: "$settings"
    chmod -R u=rwX,go= "$settings"
}

point() { ln -sfn "$2" "$home/$1.new" && mv -T "$home/$1.new" "$home/$1"; }

activate() {
    point current "$1"
    install -m 755 "$1/deploy/adl-gateway" "$command"
    install -m 644 "$1/systemd/adl-gateway.service" "$unit"
    systemctl daemon-reload
    systemctl --quiet enable adl-gateway
    sync
}

# A version that says it is ready and then dies has not started.
starts() {
    local first
    systemctl restart adl-gateway || return 1
    first=$(systemctl show --value -p InvocationID adl-gateway)
    sleep 15
    systemctl --quiet is-active adl-gateway && [[ $(systemctl show --value -p InvocationID adl-gateway) == "$first" ]]
}

# A version cannot read the data of a later one, so each keeps the last backup that it made itself.
backups_of() { echo "$data/before-upgrade-${1##*/}"; }

back_up() {
    say "Backing up"
    "$command" backup --to "$(backups_of "$1")" || refuse "No backup, so no upgrade: the installed version stays."
}

# Keeps everything recorded since the upgrade, unless the older version cannot start with it.
go_back_to() {
    local backups=("$(backups_of "$1")"/*.zip)
    systemctl stop adl-gateway
    activate "$1"
    starts && return
    [[ -e ${backups[0]} ]] || refuse "The older version does not start, and there is no backup: journalctl -u adl-gateway"
    say "The older version does not start with today's data or settings; restoring those from before the upgrade"
    systemctl stop adl-gateway
    "$command" restore "${backups[-1]}"
    starts || refuse "THE GATEWAY IS NOT RUNNING. Tell the caregiver, and see: journalctl -u adl-gateway"
}

remove_unused_releases() {
    local release
    for release in "$home"/releases/*; do
        [[ $release -ef $home/current || $release -ef $home/previous ]] || rm -rf "$release" "$(backups_of "$release")"
    done
}

install_or_upgrade() {
    local name broker='' old release in_use=false
    name=$(uname -n)
    while (($#)); do
        case $1 in
        --name) name=${2-} ;;
        --broker) broker=${2-} ;;
        *) refuse "$usage" ;;
        esac
        shift 2 || refuse "$usage"
    done
    [[ $name =~ ^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$ ]] || refuse "--name takes letters, digits, '.', '_' and '-', as in flat-12."
    [[ $broker =~ ^(own|none|)$ ]] || refuse "--broker takes 'own' or 'none'."
    [[ -e $deploy/../pyproject.toml ]] || refuse "To install or upgrade, run deploy/install.sh in a clone."
    check_system

    say "Installing packages"
    install_packages ca-certificates gcc iproute2 libc6-dev procps python3-dev python3-venv tzdata
    broker=${broker:-$(found_broker)}
    [[ $broker != own ]] || claim_broker
    create_user

    old=$(readlink "$home/current" || true)
    mkdir -p "$home/releases"
    release=$(mktemp -d "$home/releases/$(date +%Y%m%d)-XXXX")
    chmod 755 "$release"
    trap remove_unused_releases EXIT
    build_release "$release"

    write_first_settings "$name" "$broker"
    if [[ -n $old && -e $data/gateway.db ]]; then
        in_use=true
        runuser -u adl-gateway -- "$release/bin/adl-gateway" check >/dev/null ||
            refuse "The new version refuses the settings, so the installed version stays."
        back_up "$old"
    fi
    activate "$release"
    case $broker in
    own) own_broker ;;
    shared) share_broker ;;
    none) say "Leaving the broker to you. It needs the settings in $deploy/mosquitto/queue.conf." ;;
    esac

    if $in_use; then
        say "Restarting"
        if ! starts; then
            journalctl -u adl-gateway -n 20 --no-pager
            say "The new version does not start; going back"
            go_back_to "$old"
            say "The upgrade failed. The version from before is running again."
            exit 1
        fi
        point previous "$old"
        say "Upgraded. The way back: sudo $home/current/deploy/install.sh rollback"
    elif "$command" check &>/dev/null; then
        starts || refuse "Installed, but the gateway does not start: journalctl -u adl-gateway"
        say "Installed and running. Next: sudo adl-gateway doctor"
    else
        say "Installed; nothing is watched yet. Next, as in docs/install.md:"
        cat "$deploy/next-steps.txt"
    fi
}

rollback() {
    [[ -d $home/previous ]] || refuse "There is no earlier version to go back to."
    go_back_to "$(readlink "$home/previous")"
    rm "$home/previous"
    remove_unused_releases
    say "The version from before the upgrade is running."
}

uninstall() {
    local answer
    case $* in
    '') ;;
    --purge)
        read -rp "This deletes the resident's history, the settings and the secrets. Type 'purge': " answer || true
        [[ $answer == purge ]] || refuse "Nothing was changed."
        ;;
    *) refuse "$usage" ;;
    esac
    [[ ! -e $unit ]] || systemctl disable --now adl-gateway
    rm -rf "$unit" "$command" "$home" /var/cache/adl-gateway
    if (($#)); then
        remove_own_broker
        rm -rf "$data" "$settings" "$unit.d"
        ! id adl-gateway &>/dev/null || userdel adl-gateway
        say "Removed. Backups outside $data, and Zigbee2MQTT, are untouched."
    else
        say "Removed. The history in $data and the settings in $settings are kept."
    fi
    stop_queueing
    systemctl daemon-reload
}

main() {
    case ${1-} in -h | --help) echo "$usage" && return ;; esac
    need_root
    exec 9>/run/adl-gateway-install.lock
    flock --nonblock 9 || refuse "The installer is already running."
    case $* in
    logins)
        [[ -d $access ]] || refuse "This broker was not set up by the installer, so its logins are left alone."
        own_broker
        ;;
    rollback) rollback ;;
    uninstall*) uninstall "${@:2}" ;;
    *) install_or_upgrade "$@" ;;
    esac
}

main "$@"
