# yaml-language-server: $schema=home.schema.json
## The configuration of adl-gateway for one home. Only `home` and `devices` are required.
## Lines with ## explain. To use a setting, remove the single # before it and before its heading.
## `!secret NAME` takes a value from secrets.yaml beside this file. Test with: adl-gateway check --config FILE

## The home.
home:
  ## Names the home in MQTT topics and, without a `label`, in messages.
  name: flat-12
  ## The home's time zone.
  timezone: Europe/Berlin
  ## What messages call the home.
  # label: Mum's flat
  ## The language of the page and of messages. One of: en, de.
  # language: en

## The key is a device's identity: history stays with it when hardware is replaced.
##   kind: A metering plug, a motion or presence sensor, or a door contact. One of: plug, motion, contact.
##   source: The software that publishes its messages. One of: zigbee2mqtt, tasmota.
##   name: The Zigbee2MQTT friendly name, or the Tasmota topic.
##   zigbee: Address or name of a device behind a Tasmota bridge.
##   channel: A Zigbee2MQTT property suffix, a position in a Tasmota `Power` list, or a Tasmota switch number.
##   field: The payload key to read, where it is not the usual one.
##   invert: The sensor reports the opposite of the usual. Default: false.
##   appliance: What a plug feeds. Default: the device's key.
##   room: Where it is.
##   exit: This contact is on a door to the outside. Default: false.
##   label: What messages call it.
##   on_watts: A plug is in use from this wattage. Known appliances need none.
##   merge_gap_s: A pause shorter than this does not end a use. Default: by appliance.
##   sign_of_life: `false` for a room that a pet roams or a lamp on a timer. Default: by appliance.
##   moved: The day it was put in another spot of the same room; it is learnt anew.
devices:
  kettle: {kind: plug, source: zigbee2mqtt, name: kitchen/kettle}
  lamp: {kind: plug, source: tasmota, name: twin_socket, channel: 2, on_watts: 4}
  bathroom: {kind: motion, source: zigbee2mqtt, name: bathroom/motion, room: bathroom}
  hall: {kind: motion, source: tasmota, name: zb_bridge, zigbee: '0x1A2B', room: hall}
  front_door: {kind: contact, source: zigbee2mqtt, name: hall/door, room: hall, exit: true}

## The type of each room whose name the gateway does not know. One of: bathroom, bedroom, kitchen, living, hall,
## other.
# rooms: {snug: living}

## Where the database lives.
# data_dir: /var/lib/adl-gateway

## The broker.
# mqtt:
  ## The broker's host name or address.
  # host: localhost
  ## Default: 1883, or 8883 with `tls`.
  # port: 1883
  ## The gateway's login at the broker.
  # username: adl-gateway
  ## The password for `username`.
  # password: !secret mqtt_password
  ## Encrypt the connection and verify the broker's certificate.
  # tls: false
  ## With `tls`: trust this authority, not the system's.
  # ca_file: ca.pem
  ## With `tls`: the gateway's own certificate.
  # cert_file: gateway.pem
  ## The key for `cert_file`.
  # key_file: gateway.key
  ## Default: `adl-gateway-<home name>`.
  # client_id: adl-gateway-flat-12
  ## The gateway publishes under `<base_topic>/<home name>/`.
  # base_topic: adl-gateway
  ## Zigbee2MQTT's base topic.
  # zigbee2mqtt_topic: zigbee2mqtt
  ## Tasmota's `Prefix3`.
  # tasmota_tele_prefix: tele
  ## Tasmota's `Prefix2`.
  # tasmota_stat_prefix: stat
  ## Announce the gateway to Home Assistant by MQTT discovery.
  # home_assistant: false
  ## Home Assistant's discovery prefix.
  # home_assistant_topic: homeassistant

## The caregiver's page.
# web:
  ## Serve the page.
  # enabled: true
  ## The address to listen on. Any but loopback needs a `password`.
  # host: 127.0.0.1
  ## The port to listen on.
  # port: 8480
  ## Asked for before anything is shown.
  # password: !secret page_password
  ## The page's address behind a proxy or VPN name. Needs a `password`.
  # public_url: 'https://flat-12.example.org'

## The watch for signs of life.
# watch:
  ## `high` alerts sooner and more often, `low` later and less. One of: low, normal, high.
  # sensitivity: normal
  ## The longest wait for a sign of life.
  # max_wait_hours: 24
  ## Sound a chime first; any movement cancels the alert.
  # ask_resident:
    ## Where to publish the prompt.
    # topic: zigbee2mqtt/chime/set
    ## What to publish.
    # payload: '{"alarm": true}'
    ## How long before the deadline.
    # minutes: 5

## The monthly test.
# analysis:
  ## The months that later ones are tested against. Default: chosen.
  # reference_months: [2026-07]
  ## So many uses close together make a time slot.
  # slot_min_uses: 10
  ## Uses this near count as close.
  # slot_distance_s: 3000
  ## `chi2` alerts on the published test alone, for studies. One of: size_and_significance, chi2.
  # verdict: size_and_significance

## Plain rules, each off until written.
##   rule: What to watch for. One of: nothing_by, exit_at_night, left_open, left_on.
##   device: A device's key. Default: every device that fits the rule.
##   room: Every device in this room, in place of `device`.
##   by: For `nothing_by`: the time of day.
##   after: For `nothing_by`: earlier activity does not count. Default: '04:00'.
##   between: For `exit_at_night`: the night. Default: '23:00-05:00'.
##   minutes: For `left_open` and `left_on`: how long.
##   severity: An urgent alert goes out at once, is repeated and escalates. One of: notice, urgent. Default: notice.
# rules:
  # - {rule: nothing_by, device: kettle, by: '10:00'}
  # - {rule: exit_at_night, between: '23:00-05:00', severity: urgent}
  # - {rule: left_open, device: front_door, minutes: 15}
  # - {rule: left_on, device: lamp, minutes: 600}

## Who is told. Urgent alerts escalate in this order.
##   name: What the others see this recipient called.
##   url: Any Apprise URL.
##   audience: A technician hears of device faults, a caregiver of all else. One of: caregiver, technician. Default:
##       caregiver.
##   quiet_hours: Only urgent alerts arrive then; `00:00-00:00` for none. Default: '21:00-07:00'.
##   language: Default: the home's. One of: en, de.
##   daily: Send a caregiver one message each day, so that its absence means something. Default: true.
##   monthly: Send a caregiver a monthly summary with the report. Default: true.
# notify:
  # - {name: daughter, url: 'ntfys://ntfy.example/long-random-topic'}

## Lets a service outside the flat notice a power cut.
# heartbeat:
  ## Fetched only while the gateway sees.
  # url: 'https://health.example/ping/flat-12'
  ## How often.
  # minutes: 5

## Nightly backups.
# backup:
  ## A place off the SD card. Default: `backups` in `data_dir`.
  # directory: /mnt/usb/adl-gateway
  ## How many nightly backups to keep.
  # keep: 7

## Delete older history, but for the reference months. Default: keep all.
# retention_days: 730
