"""Users' own Keras and Larq files."""

import json
import zipfile

import numpy as np
import pytest

import bitintent
from bitintent import BitintentError
from bitintent.export import export_model
from bitintent.export.tflite.flatbuffer import packed_layers
from bitintent.loading.lce import open_lce
from tests.support import cli, need_module, python

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
LABELS = ["zebra", "10", "None"]
BINARY = {"input_quantizer": "ste_sign", "kernel_quantizer": "ste_sign", "kernel_constraint": "weight_clip"}


@pytest.fixture(scope="module")
def keras():
    need_module("larq_compute_engine")
    from bitintent.core.tensorflow_setup import tf

    tf.keras.utils.set_random_seed(0)
    return tf.keras


@pytest.fixture(scope="module")
def larq(keras):
    import larq

    return larq.layers


@pytest.mark.parametrize("suffix", [".h5", ".keras"])
def test_conv1d_and_dense_are_rewritten_and_packed(keras, larq, tmp_path, suffix):
    layers = keras.layers
    stack = [
        layers.Embedding(50, 32, input_length=20),
        larq.QuantConv1D(64, 3, padding="same", pad_values=1.0, name="wide", **BINARY),
        layers.MaxPool1D(2),
        layers.BatchNormalization(beta_initializer="random_normal"),
        larq.QuantConv1D(40, 3, strides=2, activation="tanh", bias_initializer="random_normal", **BINARY),
        layers.Flatten(),
        larq.QuantDense(32, name="hidden", **BINARY),
        larq.QuantDense(3, kernel_quantizer="ste_sign", activation="softmax", name="last"),
    ]
    keras.Sequential(stack).save(tmp_path / f"own{suffix}")
    (tmp_path / "labels.txt").write_text("\r\n".join(LABELS), encoding="utf-8-sig")
    output = tmp_path / "own.tflite"
    done = cli("export", tmp_path / f"own{suffix}", "--to", "lce", "--labels", tmp_path / "labels.txt", "-o", output)
    verdicts = dict(line.split(None, 1) for line in done.stdout.splitlines() if line)
    assert (verdicts["wide"], verdicts["hidden"], done.stderr) == ("binary", "binary", "")
    assert verdicts["last"].startswith("float")
    assert packed_layers(output.read_bytes()) == 3
    assert zipfile.ZipFile(output).read("labels.txt").decode().split() == LABELS
    with pytest.raises(BitintentError, match="takes no text"):
        bitintent.load(output)


def test_a_keras_file_and_its_export_go_into_one_report(keras, larq, tmp_path):
    keras.Sequential([keras.layers.InputLayer([256]), larq.QuantDense(3, **BINARY)]).save(tmp_path / "own.h5")
    export_model(tmp_path / "own.h5", tmp_path / "own.tflite", to="lce", labels=LABELS)
    results = json.loads(cli("bench", "own.h5", "own.tflite", "--json", "-o", "report.html", cwd=tmp_path).stdout)
    assert [each["runtime"].partition(",")[0] for each in results] == ["Keras", "Larq Compute Engine"]
    assert all(each["latency_us"]["p50"] > 0 and each["macro_f1"] is None for each in results)
    assert "own.tflite" in (tmp_path / "report.html").read_text()


def test_a_layer_that_stays_float_is_named(keras, larq, tmp_path):
    stack = [
        keras.Input((4, 4, 32)),
        larq.QuantDepthwiseConv2D(3, input_quantizer="ste_sign", depthwise_quantizer="ste_sign", name="stubborn"),
    ]
    keras.Sequential([*stack, keras.layers.Flatten(), larq.QuantDense(3, **BINARY)]).save(tmp_path / "own.h5")
    for to, message in (("lce", "left stubborn in float"), ("tflite", "stubborn.* would stay float")):
        with pytest.raises(BitintentError, match=message):
            export_model(tmp_path / "own.h5", tmp_path / "out", to=to, labels=LABELS)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("suffix", [".h5", ".keras"])
@pytest.mark.parametrize("version", [2, 3])
def test_a_float_model_of_either_keras_goes_to_stock_tflite(keras, tmp_path, monkeypatch, version, suffix):
    library = keras if version == 2 else __import__("keras")
    given = library.Input((8,))
    network = library.Model(given, library.layers.Dense(3, "softmax")(given * 2 if version == 2 else given))
    with monkeypatch.context() as patch:
        if version == 3:  # it cannot save with the NumPy that Larq needs
            patch.setattr(library.Variable, "__array__", lambda self, dtype=None: self.value.numpy())
        network.save(tmp_path / f"own{suffix}")
    assert export_model(tmp_path / f"own{suffix}", tmp_path / "out", to="tflite", labels=LABELS).size_bytes < 5000
    with pytest.raises(BitintentError, match=r"shape \(3,\), but there are 2 labels"):
        export_model(tmp_path / f"own{suffix}", tmp_path / "out", to="tflite", labels=["a", "b"])


@pytest.mark.parametrize("suffix", [".h5", ".keras", "_saved_model"])
def test_a_lambda_is_refused_at_any_depth(keras, tmp_path, suffix):
    inner = keras.Sequential([keras.Input((3,)), keras.layers.Lambda(lambda x: x + 1, name="mine")])
    keras.Sequential([keras.Input((3,)), inner]).save(tmp_path / f"own{suffix}")
    with pytest.raises(BitintentError, match="Lambda layer 'mine' would run stored code"):
        export_model(tmp_path / f"own{suffix}", tmp_path / "out", to="lce", labels=LABELS)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"module": "this", "class_name": "s", "config": {}}, "would import this"),
        ({"class_name": "TFOpLambda", "config": {"name": "op", "function": "io.read_file"}}, "would run stored code"),
        ({"class_name": "Nonsense", "config": {}}, "not a whole Keras model"),
    ],
)
def test_a_configuration_that_reaches_outside_is_refused(keras, tmp_path, config, message):
    with zipfile.ZipFile(tmp_path / "own.keras", "w") as archive:
        archive.writestr("metadata.json", '{"keras_version": "2.21.0"}')
        archive.writestr("config.json", json.dumps(config))
    with pytest.raises(BitintentError, match=message):
        export_model(tmp_path / "own.keras", tmp_path / "out", to="lce", labels=LABELS)


def lce_outputs(path, inputs):
    interpreter = open_lce(path.read_bytes(), "the export")
    return np.concatenate([interpreter.predict([row[None]])[0] for row in inputs])


@pytest.mark.parametrize("file", ["own.h5", "own.keras", "saved_model"])
def test_larqs_activations_gelu_and_a_single_sigmoid_convert_from_each_format(keras, larq, tmp_path, file):
    from larq.activations import hard_tanh, leaky_tanh

    layers = keras.layers
    stack = [
        larq.QuantDense(32, input_shape=[64], activation=leaky_tanh, **BINARY),
        layers.BatchNormalization(beta_initializer="random_normal"),
        layers.Activation(hard_tanh),
        layers.Dense(8, "gelu"),
        layers.Dense(1, "sigmoid"),
    ]
    network = keras.Sequential(stack)
    network.compile("adam", "binary_crossentropy")
    network.save(tmp_path / file)
    inputs = np.random.default_rng(1).normal(size=(30, 64)).astype(np.float32)
    np.savez(tmp_path / "inputs.npz", inputs=inputs, intents=["no", "yes"])
    done = export_model(tmp_path / file, tmp_path / "own.tflite", to="lce", data=tmp_path / "inputs.npz")
    chance = network(inputs).numpy()
    assert lce_outputs(done.path, inputs) == pytest.approx(np.hstack([1 - chance, chance]), abs=1e-5)
    assert done.checked == 130


def test_an_op_that_the_engine_lacks_is_named(keras, larq, tmp_path):
    from bitintent.core.tensorflow_setup import tf

    given = keras.Input([32])
    keras.Model(given, tf.math.erfc(larq.QuantDense(3, **BINARY)(given))).save(tmp_path / "own.h5")
    with pytest.raises(BitintentError, match="needs Erfc"):
        export_model(tmp_path / "own.h5", tmp_path / "out", to="lce", labels=LABELS)


def test_prepared_inputs_show_a_difference_that_random_ones_miss(keras, tmp_path, monkeypatch):
    from bitintent.export.keras import file

    def convert_badly(network, spec, convert=file._convert_float):
        """Wrong only for inputs below -20."""
        return convert(
            keras.Sequential([keras.layers.Lambda(lambda x: keras.backend.maximum(x, -20.0)), network]), spec
        )

    monkeypatch.setattr(file, "_convert_float", convert_badly)
    keras.Sequential([keras.Input([64]), keras.layers.Dense(3)]).save(tmp_path / "own.h5")
    export_model(tmp_path / "own.h5", tmp_path / "passes", to="tflite", labels=LABELS)
    cases = {
        "disagrees with Keras on 5 of 5 inputs in": np.full((5, 64), -50),
        r"takes inputs of the shape \(64,\), but .* has \(63,\)": np.ones((5, 63)),
    }
    for message, inputs in cases.items():
        np.savez(tmp_path / "inputs.npz", inputs=inputs)
        with pytest.raises(BitintentError, match=message):
            export_model(
                tmp_path / "own.h5", tmp_path / "out", to="tflite", labels=LABELS, data=tmp_path / "inputs.npz"
            )
    with pytest.raises(BitintentError, match="takes no text"):
        export_model(tmp_path / "own.h5", tmp_path / "out", to="tflite", labels=LABELS, data=["hello"])
    assert not (tmp_path / "out").exists()


def test_a_program_may_import_larq_first(keras):
    code = "import larq; from bitintent.core.tensorflow_setup import tf; print(tf.keras.Model.__module__)"
    assert python(code).stdout.startswith("tf_keras")
