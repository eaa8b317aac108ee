"""Capture conversations, and hear what a person says in them."""
