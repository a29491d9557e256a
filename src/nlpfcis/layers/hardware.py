"""Which kinds of number this CPU has instructions for."""

import torch


def has_int8() -> bool:
    """Whether it multiplies bytes faster than floats."""
    return _has("avx2")


def has_vnni() -> bool:
    """Whether it sums products of bytes in 32 bits."""
    return _has("avx512_vnni", "avx_vnni", "amx_int8")


def has_bf16() -> bool:
    return _has("avx512_bf16", "amx_bf16")


def _has(*names: str) -> bool:
    return any(map(torch.cpu.get_capabilities().get, names))
