"""Liveness: several signals, each as the logit of "attack", and their fusion."""
