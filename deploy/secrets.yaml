# Passwords and addresses that must stay private, each in quotes. home.yaml uses one as: !secret name
#caregiver_url: "ntfys://ntfy.sh/a-long-random-topic"
#technician_url: "ntfys://ntfy.sh/another-long-random-topic"
#heartbeat_url: "https://hc-ping.com/the-id-of-your-check"
