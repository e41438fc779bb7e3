"""Text to model input and back. Training and serving both go through here."""
