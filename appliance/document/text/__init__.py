"""Printed text: where its lines are, and what they say."""
