"""Propose the rules that a person stated in past conversations."""
