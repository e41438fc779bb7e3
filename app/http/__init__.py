"""The HTTP layer: three APIs and a page, all thin callers of one translator."""
