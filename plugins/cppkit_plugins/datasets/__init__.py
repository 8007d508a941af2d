"""Data sets: the published ones, and a team's own videos and documents."""
