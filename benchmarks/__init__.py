"""Measurements of the real server. docs/performance.md and docs/model-card.md hold the results."""
