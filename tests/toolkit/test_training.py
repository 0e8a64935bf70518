import pytest

import bitintent
from bitintent import BitintentError
from bitintent.data.examples import read_examples
from tests.support import HOME_TEST, HOME_TRAIN, MIXED


def test_the_example_is_learned(home):
    assert bitintent.evaluate(home, HOME_TEST).accuracy >= 0.9
    assert home.training["held_back_accuracy"] > 0.6


def test_the_seed_changes_the_model_and_the_order_of_rows_does_not(train, home):
    examples = read_examples(HOME_TRAIN)[::-1]
    assert train(examples).to_bytes() == home.to_bytes()
    assert train(examples, seed=1).encoder.rows != home.encoder.rows


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "no examples"),
        ([("a", "x"), ("b", "x")], {}, "only one intent"),
        ([("a", "x"), ("b", 2)], {}, "example 2 is not"),
        ([("a", "x"), ("b", " ")], {}, "has no label"),
        ([("a", "x"), ("?!", "y")], {}, "no example of the intent 'y' has a word"),
        (MIXED, {"dim": 100}, "multiple of 128"),
        (MIXED, {"max_bytes": 5}, "from 256 to 4096"),
        (MIXED, {"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(train, data, options, message):
    with pytest.raises(BitintentError, match=message):
        train(data, **options)
