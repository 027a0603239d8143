"""How kernels are compiled."""

from typing import Any

from numba import njit

_ALWAYS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}
# Without reference counts, passing an array costs nothing, which matters once for each voxel.
_LEAN: dict[str, Any] = _ALWAYS | {"_nrt": False}

# `fastmath` is always stated, because a kernel otherwise inherits it from its first caller.
kernel = njit(**_ALWAYS, fastmath=False)
lean_kernel = njit(**_LEAN, fastmath=False)  # allocates nothing
summing_kernel = njit(**_LEAN, fastmath={"reassoc"})  # which lets sums use vector instructions
fusing_kernel = njit(**_ALWAYS, fastmath={"contract"})  # which multiplies and adds in one step
