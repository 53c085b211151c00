"""Synthetic documents and scenes. Every state is fictional."""
