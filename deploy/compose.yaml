# One lane on a Jetson. docs/deployment.md has the steps, and compose.cpu.yaml a unit with no GPU.
name: bordergate

services:
  lane:
    extends: {file: compose.cpu.yaml, service: lane}
    image: bordergate:jetson
    runtime: nvidia
    # By number, since the image's groups are not the host's.
    group_add:
      - ${VIDEO_GID:-44}
      - ${RENDER_GID:?write it into .env, as docs/deployment.md shows}
    volumes:
      # The board and its power mode, for `bench`. Docker hides /sys/firmware.
      - /sys/firmware/devicetree/base/model:/etc/board-model:ro
      - /etc/nvpmodel.conf:/etc/nvpmodel.conf:ro
      - /var/lib/nvpmodel:/var/lib/nvpmodel:ro

  # The technician's commands. By default the camera is theirs alone: Docker never retries a start
  # that failed for a missing device.
  tools:
    extends: lane
    profiles: [tools]
    restart: "no"
    devices:
      - ${CAMERA:-/dev/video0}:/dev/video0

volumes:
  state:
