import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitintent.core.sizes import parse_size, show_size


@given(st.integers(0, 10**11))
def test_a_size_that_is_shown_can_be_typed_back(count):
    assert parse_size(show_size(count)) == pytest.approx(count, rel=0.005, abs=500)


def test_units_are_decimal_unless_they_say_otherwise():
    assert list(map(parse_size, ["128KB", "1.5 mb", "4GB", "2KiB", 700])) == [128_000, 1_500_000, 4 * 10**9, 2048, 700]
