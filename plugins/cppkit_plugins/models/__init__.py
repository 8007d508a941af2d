"""Chat models and encoders, which other plugins reach through slots."""
