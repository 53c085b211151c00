# One lane on a Jetson. docs/deployment.md has the steps, and compose.cpu.yaml a unit with no GPU.
name: bordergate

services:
  lane:
    extends: {file: compose.cpu.yaml, service: lane}
    image: bordergate:jetson
    runtime: nvidia
    devices:
      - ${CAMERA:-/dev/video0}:/dev/video0
    # By number, since the image's groups are not the host's.
    group_add:
      - ${VIDEO_GID:-44}
      - ${RENDER_GID:?write it into .env, as docs/deployment.md shows}
    volumes:
      # The power mode, for `bench`.
      - /etc/nvpmodel.conf:/etc/nvpmodel.conf:ro
      - /var/lib/nvpmodel:/var/lib/nvpmodel:ro

volumes:
  state:
