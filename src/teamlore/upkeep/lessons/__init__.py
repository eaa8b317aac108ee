"""Propose a rule when one lesson keeps coming up."""
