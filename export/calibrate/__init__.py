"""Turns a site's captures into thresholds and fitted parts."""
