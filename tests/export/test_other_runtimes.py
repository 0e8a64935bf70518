"""The `.tflite` files, and the plain install, away from this machine's Python."""

import json
import os
import shlex
import shutil

import pytest

import bitintent
from bitintent import BitintentError
from bitintent.export import export_model
from tests.export.test_tflite import RUNNER
from tests.support import ROOT, arm_python, hex_lines, in_browser, intents_of, run, serving, tool

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tflite(world, folder):
    return export_model(world, folder / "world.tflite", to="tflite").path


@pytest.mark.parametrize(
    ("arch", "runtime"), [("arm64", "ai_edge_litert"), ("arm64", "tflite_runtime"), ("armhf", "tflite_runtime")]
)
def test_arm_builds_give_the_kernels_intents(world, tflite, texts, arch, runtime):
    assert json.loads(run(*arm_python(arch), RUNNER, runtime, tflite, stdin=hex_lines(texts)).stdout) == intents_of(
        world, texts
    )


def test_litert_js_gives_the_kernels_intents(world, tflite, texts, tmp_path):
    (tmp_path / "modules").symlink_to(tool("node_modules"))
    shutil.copy(tflite, tmp_path / "model.tflite")
    imports = {f"@litertjs/{name}": f"./modules/@litertjs/{name}/dist/index.js" for name in ("core", "wasm-utils")}
    (tmp_path / "index.html").write_text(f'<script type="importmap">{json.dumps({"imports": imports})}</script>')
    script = """(page, rows) => page.evaluate(async (rows) => {
        const { loadLiteRt, loadAndCompile, Tensor } = await import("@litertjs/core");
        await loadLiteRt("./modules/@litertjs/core/wasm/");
        const model = await loadAndCompile("./model.tflite", { accelerator: "wasm" });
        const answers = [];
        for (const row of rows) {
            const input = new Tensor(Uint8Array.from(row), [1, row.length]);
            const outputs = await model.run({ text: input });
            answers.push((await outputs.intent.data())[0]);
            [input, ...Object.values(outputs)].forEach((tensor) => tensor.delete());
        }
        return answers;
    }, rows)"""
    size = world.encoder.fold.max_bytes
    with serving(tmp_path) as url:
        answers = in_browser(url, script, [list(text[:size].ljust(size, b"\0")) for text in texts])
    assert [(*world.intents, None)[number] for number in answers] == intents_of(world, texts)


MEDIAPIPE = """
import json, sys
from mediapipe.tasks.python.text import TextClassifier
with TextClassifier.create_from_model_path(sys.argv[1]) as classifier:
    results = [classifier.classify(text).classifications[0].categories for text in json.load(sys.stdin)]
print(json.dumps([[(each.category_name, each.score) for each in result] for result in results]))
"""


def test_mediapipes_own_classifier_runs_the_export(world, real_texts, tmp_path):
    texts = [*real_texts, "", "qwzzkx plrt", "don't STOP, l'eau 👍🏽\u00a0wecker", "'Wecker' stellen " * 5]
    path = export_model(world, tmp_path / "model.tflite", to="mediapipe", data=texts).path
    # With no network, since MediaPipe reports its use.
    done = run("unshare", "-rn", tool("mediapipe/bin/python"), "-c", MEDIAPIPE, path, stdin=json.dumps(texts).encode())
    ours = bitintent.load(path).predict_many(texts)
    assert [categories[:1] for categories in json.loads(done.stdout)] == [
        [[each.intent, pytest.approx(each.confidence, abs=1e-4)]] if each.intent else [] for each in ours
    ]
    assert [each.intent for each in ours] == intents_of(world, texts)


def test_mediapipe_is_refused_where_its_tokenizer_would_change_answers(world, mixed, tmp_path):
    for model, data, message in (
        (mixed, None, "reads Thai"),
        (world, ["アラームをセットしてください" * 4], "turns the answer"),
    ):
        with pytest.raises(BitintentError, match=f"{message}.*--to tflite"):
            export_model(model, tmp_path / "model.tflite", to="mediapipe", data=data, threshold=0)
    assert not list(tmp_path.iterdir())


PLAIN = """
import json, sys, bitintent
sys.executable = sys.argv[2]  # the package starts it to compile, and that must go through QEMU too
print(json.dumps([each.intent for each in bitintent.load(sys.argv[1]).predict_many(map(bytes.fromhex, sys.stdin))]))
"""


def test_the_package_compiles_its_kernel_and_predicts_on_aarch64(world, texts, tmp_path):
    shutil.copytree(ROOT / "toolkit", tmp_path / "bitintent")
    world.save(tmp_path / "world.bit")
    python = [str(part).replace("PYTHONPATH=", f"PYTHONPATH={tmp_path}:") for part in arm_python("arm64")]
    (launcher := tmp_path / "python").write_text(f'#!/bin/sh\nexec {shlex.join(python)} "$@"\n')
    launcher.chmod(0o755)
    environment = os.environ | {"BITINTENT_CACHE": str(tmp_path / "cache")}
    done = run(launcher, "-c", PLAIN, tmp_path / "world.bit", launcher, stdin=hex_lines(texts), env=environment)
    assert json.loads(done.stdout) == intents_of(world, texts)
