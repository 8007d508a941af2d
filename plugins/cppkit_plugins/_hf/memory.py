"""Turns running out of memory into advice, and hands back what is free."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

from cppkit import CppkitError

# As the CUDA and MPS allocators put it, and the CPU's.
SIGNS = ("out of memory", "can't allocate memory")


def release_freed_memory() -> None:
    """glibc keeps small blocks that were freed, such as 200 MB from reading a large vocabulary."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in SIGNS)


@contextmanager
def explaining_memory(hint: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if is_out_of_memory(error):
            raise CppkitError("The model ran out of memory.", hint) from error
        raise
