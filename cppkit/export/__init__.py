"""A run's examples for other trainers, and its trained models for servers."""
