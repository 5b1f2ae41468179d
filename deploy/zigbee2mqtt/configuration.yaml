# Zigbee2MQTT's settings for a flat that adl-gateway watches. zigbee2mqtt.sh fills in the words between @ signs.
version: 5
mqtt:
  server: mqtt://127.0.0.1
  user: zigbee2mqtt
  password: "!secret.yaml password"
serial:
  port: /dev/ttyACM0
  adapter: "@ADAPTER@"

# Tells a dead sensor from a quiet room.
availability:
  enabled: true

device_options:
  qos: 1
  # Plugs that must be polled are otherwise asked once a minute, and a short boil falls between two readings.
  measurement_poll_interval: 10

advanced:
  # Dates the messages that the broker has queued.
  last_seen: ISO_8601
  # At `info` every movement is written to a log, on the SD card and out of reach of `erase`.
  log_level: warning
  log_output: [console]
  network_key: GENERATE
  pan_id: GENERATE
  ext_pan_id: GENERATE

# The page for pairing shows every movement, so it is reached through SSH alone.
frontend:
  enabled: true
  host: 127.0.0.1
  port: 8080
