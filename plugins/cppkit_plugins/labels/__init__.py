"""Keywords for each video, and its plan tailored to them."""
