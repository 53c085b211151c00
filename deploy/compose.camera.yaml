# For a lane with `camera = "/dev/video0"`. Docker does not retry a start at which it was missing.
services:
  lane:
    devices:
      - ${CAMERA:-/dev/video0}:/dev/video0
    group_add:
      - video
