# One lane with no GPU. compose.yaml extends it.
name: bordergate

services:
  lane:
    image: bordergate:cpu
    pull_policy: never
    restart: unless-stopped
    init: true
    # Travellers in the queue get their answers first.
    stop_grace_period: 60s
    # A unit sends nothing out. Clients reach the socket through the volume.
    network_mode: none
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits: {core: 0}
    tmpfs:
      - /tmp:size=512m,mode=1777
    environment:
      # Expiry is judged by the local date.
      TZ: ${TZ:-UTC}
    volumes:
      - state:/var/lib/bordergate
    logging:
      driver: local

  # The technician's commands, with the camera.
  tools:
    extends: lane
    profiles: [tools]
    restart: "no"
    devices:
      - ${CAMERA:-/dev/video0}:/dev/video0
    group_add:
      - ${VIDEO_GID:-44}

volumes:
  state:
