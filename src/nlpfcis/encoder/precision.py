"""Which kind of number to compute in."""

import platform
from typing import Literal

import torch

from ..layers.hardware import has_bf16, has_int8

Precision = Literal["auto", "int8", "bf16", "fp32"]


def uses_int8(precision: Precision, device: torch.device) -> bool:
    """For the transformer's linear layers. All else stays in floating point."""
    if precision == "int8" and (device.type != "cpu" or platform.machine() not in ("x86_64", "AMD64")):
        raise ValueError("The precision int8 needs an x86 CPU. Use auto.")
    return precision == "int8" or (precision == "auto" and device.type == "cpu" and has_int8())


def uses_bf16(precision: Precision, device: torch.device) -> bool:
    """`auto` takes bf16 only where the hardware has it: emulated, it is slower than fp32."""
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and has_bf16()


def autocast(precision: Precision, device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bf16(precision, device))
