"""Importing Marian models, such as OPUS-MT, from their Hugging Face form."""
