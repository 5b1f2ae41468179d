# This home's settings. `adl-gateway discover` adds the devices, and `adl-gateway check` says what is still missing.
home:
  name: "@NAME@"
  timezone: "@TIMEZONE@"
#  label: Mum's flat   # what messages call the home
#  language: de

mqtt:
  host: localhost
  username: adl-gateway
  password: !secret mqtt_password
  # Hard to guess, because whoever connects under this name takes over the gateway's queue at the broker.
  client_id: "adl-gateway-@RANDOM@"

# Put each address in secrets.yaml beside this file, then remove the # at the start of the lines that you need.
#notify:
#  - {name: family, url: !secret caregiver_url}
#  - {name: technician, url: !secret technician_url, audience: technician}
#heartbeat: {url: !secret heartbeat_url}
#backup: {directory: /mnt/backup/adl-gateway}
