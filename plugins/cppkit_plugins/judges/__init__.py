"""Judges, which say whether two steps are the same action."""
