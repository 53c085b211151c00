# For a lane with pages, a console, a door or a look-up. See docs/deployment.md.
services:
  lane:
    # The pages stay on the host's loopback, for the traveller's browser.
    network_mode: host
