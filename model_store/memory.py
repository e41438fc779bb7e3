"""Keeping allocators from hoarding, which would add a third to a server's resident memory."""

import ctypes
import os
import platform

M_ARENA_MAX = -8  # from glibc's malloc.h
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Call before any model loads, or each thread keeps the buffers of its largest batch."""
    os.environ.setdefault("MKL_DISABLE_FAST_MM", "1")
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def release_freed_memory() -> None:
    """Loading a model passes through its weights in float32."""
    if _glibc:
        _glibc.malloc_trim(0)
