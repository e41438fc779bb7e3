"""From a passage of Korean to model input, and from model output back to English."""
