"""Division by multiplication, since some CPUs cannot divide (Granlund and Montgomery 1994)."""


def reciprocal(divisor: int) -> tuple[int, int]:
    """(factor, shift) such that `n * factor >> shift` is `n // divisor` for every n under 2**31."""
    shift = 31 + (divisor - 1).bit_length()
    return -(-(1 << shift) // divisor), shift
