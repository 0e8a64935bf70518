"""Puts machine code into memory that may run it. For Linux."""

import ctypes
import mmap
import os

from bitintent.core.errors import BitintentError

_mapped: list[mmap.mmap] = []  # never freed, since callers keep bare addresses into it


def load_executable(code: bytes) -> int:
    """Copy `code` to memory that is executable and read-only, and give its address."""
    memory = mmap.mmap(-1, len(code), flags=mmap.MAP_PRIVATE)
    memory.write(code)
    first_byte = ctypes.c_char.from_buffer(memory)
    mprotect = ctypes.CDLL(None, use_errno=True).mprotect
    if mprotect(ctypes.byref(first_byte), ctypes.c_size_t(len(code)), mmap.PROT_READ | mmap.PROT_EXEC):
        raise BitintentError(f"this system forbids compiled kernels: {os.strerror(ctypes.get_errno())}")
    _mapped.append(memory)
    return ctypes.addressof(first_byte)
