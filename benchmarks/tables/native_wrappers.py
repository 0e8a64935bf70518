"""Times the wrappers of a native library in their own languages, from a string to an intent's name.

Each gives microseconds a sentence, as the median of many passes over the sentences, or None without its tools.
"""

import json
import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from bitintent.export import export_model
from bitintent.export.native.targets import TARGETS
from bitintent.models.model import Model

_JAVASCRIPT = """
const model = await (await import("./model.js")).load();
const texts = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"));
const times = Array.from({ length: 200 }, () => {
  const start = performance.now();
  texts.forEach(model.predict);
  return (performance.now() - start) * 1000 / texts.length;
});
console.log(times.sort((a, b) => a - b)[100]);
"""
_KOTLIN = """
@Volatile var kept: Any? = null // so that each answer is really made

fun main() {
    val texts = System.`in`.bufferedReader().readLines()
    val times = List(400) {
        val start = System.nanoTime()
        kept = Array(texts.size) { bitintent.ModelModel.predict(texts[it]).intent }
        (System.nanoTime() - start) / 1000.0 / texts.size
    }
    println(times.sorted()[200])
}
"""


def time_javascript(model: Model, texts: Sequence[str], parent: Path) -> float | None:
    if not shutil.which("node"):
        return None
    folder = parent / "javascript"
    export_model(model, folder, to="native", target="wasm", wrapper="javascript", name="model")
    (folder / "package.json").write_text('{"type": "module"}')
    command = ["node", "--input-type=module", "-e", _JAVASCRIPT]
    return float(subprocess.check_output(command, input=json.dumps(texts).encode(), cwd=folder))


def time_kotlin(model: Model, texts: Sequence[str], parent: Path) -> float | None:
    target = f"{sys.platform}-{platform.machine()}"
    if not shutil.which("kotlinc") or target not in TARGETS:
        return None
    folder = parent / "kotlin"
    export_model(model, folder, to="native", target=target, wrapper="kotlin", name="model")
    (folder / "Timer.kt").write_text(_KOTLIN)
    subprocess.run(["kotlinc", "Timer.kt", "ModelModel.kt", "-d", "."], cwd=folder, check=True, capture_output=True)
    command = ["kotlin", "-Djava.library.path=.", "-cp", ".", "TimerKt"]
    return float(subprocess.check_output(command, input="\n".join(texts).encode(), cwd=folder))
