"""oneDNN compiles a kernel for each shape, and keeps it. Padding makes the shapes few."""


def round_up(size: int, *, bits: int, unit: int = 1) -> int:
    """To so many significant bits, and to a multiple of `unit`, which is a power of two."""
    step = max(unit, 1 << max(size.bit_length() - bits, 0))
    return -(-size // step) * step
