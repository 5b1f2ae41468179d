# shellcheck shell=bash disable=SC2154
# The installer's dealings with Mosquitto.

mosquitto=/etc/mosquitto
# This folder exists only if the installer set the broker up. Any other broker belongs to someone else.
access=$mosquitto/adl-gateway
access_conf=$mosquitto/conf.d/adl-gateway-access.conf
queue_conf=$mosquitto/conf.d/adl-gateway-queue.conf
declare -A logins=(
    [adl-gateway]=mqtt_password
    [zigbee2mqtt]=zigbee2mqtt_password
    [tasmota]=tasmota_password
    [home-assistant]=home_assistant_password
)

# Prints "own", "shared" for a Mosquitto that was here before, or "none" for any other broker.
found_broker() {
    if [[ -d $access ]]; then
        echo own
    elif [[ -e $mosquitto/mosquitto.conf && -x /usr/sbin/mosquitto ]]; then
        echo shared
    elif [[ -e $settings/home.yaml || -n $(ss -Hltn 'sport = :1883') ]]; then
        echo none
    else
        echo own
    fi
}

owners_settings() {
    find "$mosquitto/mosquitto.conf" "$mosquitto/conf.d/" -maxdepth 1 -name '*.conf' ! -name 'adl-gateway-*' \
        -exec awk 1 {} +
}

# Our queue settings, less those on which the broker's owner has already decided.
queue_settings() {
    awk 'NR == FNR { decided[$1]; next } /^#/ || !($1 in decided)' <(echo; owners_settings) "$deploy/mosquitto/queue.conf"
}

share_broker() {
    if ! grep -qE "^\s*include_dir\s+$mosquitto/conf.d/?\s*$" "$mosquitto/mosquitto.conf"; then
        say "Mosquitto does not read $mosquitto/conf.d. Add the lines of $deploy/mosquitto/queue.conf to its settings."
        return
    fi
    say "Mosquitto was here before: adding queue settings, and leaving its listeners and logins alone"
    ! cmp -s <(queue_settings) "$queue_conf" || return 0
    queue_settings >"$queue_conf"
    # Mosquitto takes a new queue length only at its start. The reload first switches on persistence for what it holds.
    systemctl try-reload-or-restart mosquitto
    systemctl try-restart mosquitto
}

claim_broker() {
    if [[ ! -d $access && -e $mosquitto/mosquitto.conf ]] &&
        grep -qE '^\s*(listener|port|password_file|acl_file|plugin|auth_plugin)\s' <(owners_settings); then
        refuse "This Mosquitto has listeners or logins of its own, which --broker own would break. Leave the option out."
    fi
    mkdir -p "$access"
    install_packages mosquitto mosquitto-clients
}

# The passwords follow secrets.yaml, so that after a restore onto a new card the devices can still log in.
write_passwords() {
    local login password draft=$access/passwords.new
    install -m 600 /dev/null "$draft"
    for login in "${!logins[@]}"; do
        password=$(secret "${logins[$login]}")
        printf '%s:%s\n' "$login" "$password" >>"$draft"
    done
    mosquitto_passwd -U "$draft"
    if [[ -e $access/passwords ]]; then
        awk -F: 'BEGIN { for (i = 2; i < ARGC; i++) ours[ARGV[i]]; ARGC = 2 } !($1 in ours)' \
            "$access/passwords" "${!logins[@]}" >>"$draft"
    fi
    chown mosquitto: "$draft"
    mv "$draft" "$access/passwords"
}

own_broker() {
    say "Setting up Mosquitto with logins and a queue"
    write_passwords
    touch "$access/acl.local"
    cat "$deploy/mosquitto/acl" "$access/acl.local" | install -m 600 -o mosquitto -g mosquitto /dev/stdin "$access/acl"
    install -D -m 644 "$deploy/mosquitto/restart.conf" /etc/systemd/system/mosquitto.service.d/adl-gateway.conf
    systemctl daemon-reload
    systemctl --quiet enable mosquitto
    # A restart loses what devices send meanwhile, so it is kept for a change of listener or queue.
    if cmp -s "$deploy/mosquitto/access.conf" "$access_conf" && cmp -s <(queue_settings) "$queue_conf"; then
        systemctl reload-or-restart mosquitto
    else
        queue_settings >"$queue_conf"
        install -m 644 "$deploy/mosquitto/access.conf" "$access_conf"
        systemctl restart mosquitto
    fi
}

# A broker that goes on queueing for a gateway that is gone would go on recording the resident.
stop_queueing() {
    [[ -e $queue_conf ]] || return 0
    rm "$queue_conf"
    systemctl try-reload-or-restart mosquitto
}

remove_own_broker() {
    [[ -d $access ]] || return 0
    systemctl disable --now mosquitto
    rm -rf "$access" "$mosquitto"/conf.d/adl-gateway-*.conf /var/lib/mosquitto/mosquitto.db \
        /etc/systemd/system/mosquitto.service.d/adl-gateway.conf
    # So that a later installation finds no broker, and sets one up.
    DEBIAN_FRONTEND=noninteractive apt-get -qq purge mosquitto
}
