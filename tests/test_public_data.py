"""The main job at full size."""

import pytest

import bitintent
from bitintent.export import export_model
from tests.export.test_tflite import stock_answers
from tests.support import public_data, texts_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("name", "floor"), [("banking77", 0.905), ("clinc150", 0.914), ("hwu64", 0.864)])
def test_accuracy_size_and_parity(train, tmp_path, name, floor):
    model, test = train(public_data(f"intents/{name}/train.csv")), public_data(f"intents/{name}/test.csv")
    assert bitintent.evaluate(model, test).accuracy >= floor
    assert len(model.to_bytes()) <= 1_000_000
    export = export_model(model, tmp_path / "model.tflite", to="tflite", data=test)
    assert export.size_bytes <= 1_200_000
    texts = texts_of(test)
    assert stock_answers("tflite_runtime", export.path, texts) == [each.intent for each in model.predict_many(texts)]
