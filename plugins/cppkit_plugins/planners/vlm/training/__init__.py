"""Fine-tuning. Start at `trainer`, which has a training step from top to bottom."""
