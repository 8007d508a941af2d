"""Planners, and the controls that they have to beat."""
