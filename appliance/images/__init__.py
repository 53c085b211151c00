"""Files and bytes to pixels, within limits."""
