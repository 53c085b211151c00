"""Trains the project's own networks. Only this package imports torch."""
