"""Readers that find a document's passages. Whatever they pass over is kept as it is."""
