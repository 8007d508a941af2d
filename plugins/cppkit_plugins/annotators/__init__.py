"""From a raw video to its timed steps."""
