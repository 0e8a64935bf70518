"""Native libraries, linked by real toolchains and run for real or under QEMU."""

import random
import shutil
from copy import copy

import pytest

from bitintent import BitintentError
from bitintent.export import export_model
from bitintent.export.native.host_build import HostBuild
from tests.export.answers import PROGRAMS, STRICT, assert_same
from tests.export.conftest import COMMANDS
from tests.support import ROOT, hex_lines, in_browser, intents_of, need_program, run, serving

pytestmark = pytest.mark.slow


def build(compiler, folder, *options):
    inputs = (PROGRAMS / "hosted.c", folder / "libmodel.a")
    run(need_program(compiler), *STRICT, *options, "-I", folder, *inputs, "-o", folder / "answer")
    return folder / "answer"


def assert_answers(model, texts, *command):
    assert_same(model, texts, run(*command, stdin=hex_lines(texts)).stdout, raw=True)


def test_the_sentences_of_these_tests_reach_every_kind_of_slot(world):
    parsed = [world.parse(text) for text in COMMANDS]
    values = [slot.value for commands in parsed for command in commands for slot in command.slots]
    assert {"Straße", "hall 👍", -3, 90 * 86400} <= set(values)
    assert max(map(len, parsed)) == 2


@pytest.mark.parametrize("kind", ["hd", "binary-lenet"])
@pytest.mark.parametrize(
    ("target", "compiler", "qemu", "cpus"),
    [
        ("linux-x86_64", "gcc", "x86_64", ["qemu64,-sse3,-cx16", "Haswell"]),
        ("linux-aarch64", "aarch64-linux-gnu-gcc", "aarch64", ["cortex-a53"]),
        ("linux-armv7", "arm-linux-gnueabihf-gcc", "arm", ["cortex-a8"]),
        # An Android library needs nothing of Android, so its code runs in a Linux program too.
        ("android-arm64", "aarch64-linux-gnu-gcc", "aarch64", ["cortex-a53"]),
        ("android-x86_64", "gcc", "x86_64", ["Nehalem"]),
    ],
)
def test_the_oldest_cpu_gives_the_kernels_answers(native, world, net, texts, kind, target, compiler, qemu, cpus):
    model = world if kind == "hd" else net(kind)
    program = build(compiler, native(target, model), "-static")
    for cpu in cpus:
        assert_answers(model, texts, need_program(f"qemu-{qemu}-static"), "-cpu", cpu, program)
    if qemu == "x86_64":
        assert_answers(model, texts, program)
    images = len(model.image()) + len(model.parser().image)
    assert program.with_name("libmodel.so").stat().st_size - images < 180_000


def test_arbitrary_bytes_stay_in_bounds(native, world, net):
    rng = random.Random(0)
    pieces = [b"$", "ß".encode(), b"\xf0\x9f", b"\xcc\x81", b"a ", b"\xe2", "電".encode()]
    sizes = [rng.choice([rng.randrange(40), rng.randrange(250, 262), rng.randrange(5000)]) for _ in range(150)]
    texts = [rng.randbytes(size) for size in sizes]
    texts += [b"".join(rng.choices(rng.sample(pieces, 2), k=size))[:size] for size in sizes]
    # Only a sentence with an intent reaches the tagger and the reader of numbers, so commands are damaged too.
    pieces += [b" and ", b", ", b" -", b"9" * 25, b".5", b" half", b" thousand", b" hours", b" not ", b"\0"]
    for _ in range(500):
        text = bytearray(b" and ".join(map(str.encode, rng.choices(COMMANDS, k=rng.choice([1, 1, 2, 4])))))
        for _ in range(rng.randrange(4)):
            start = rng.randrange(len(text) + 1)
            text[start : start + rng.randrange(4)] = rng.choice(pieces) * rng.choice([1, 1, 1, 40])
        texts.append(bytes(text[: rng.choice([None, None, 255, rng.randrange(60)])]))
    for model in (world, net("binary-mlp")):
        program = build("gcc", native("linux-x86_64", model))
        assert_answers(model, texts, need_program("valgrind"), "--error-exitcode=1", "-q", program)


def test_two_models_link_into_one_cpp_program_and_stay_read_only(native, mixed, world, tmp_path):
    folder = native("linux-x86_64", mixed, "first")
    native("linux-x86_64", world)
    (tmp_path / "both.cpp").write_text(
        '#include <cstdio>\n#include "first.h"\n#include "model.h"\n'
        'int main() { std::printf("%s %s %d", first_predict("включи свет").name,'
        'model_predict("Straße schließen").name, first_predict(0).intent); }'
    )
    run(need_program("g++"), *STRICT, "-I", folder, tmp_path / "both.cpp", *folder.glob("*.a"), "-o", tmp_path / "both")
    assert run(tmp_path / "both").stdout == f"zebra {world.predict('Straße schließen').intent} -1"
    _, data, bss = run("size", folder / "libfirst.so").stdout.splitlines()[1].split()[:3]
    assert int(data) + int(bss) < 10_000


def test_a_model_without_slots_leaves_the_tagger_out(native, world):
    def code_size(model):
        library = native("linux-aarch64", model) / "libmodel.so"
        return library.stat().st_size - len(model.image()) - len(model.parser().image)

    plain = copy(world).with_tagger(None)
    assert len(plain.parser().image) - len(plain.encoder.fold.image()) < 10_000
    assert code_size(plain) < code_size(world) - 10_000


def test_code_that_parses_in_another_way_is_not_written(home, monkeypatch, tmp_path):
    monkeypatch.setattr(HostBuild, "parse", lambda self, text: [])
    with pytest.raises(BitintentError, match=r"disagrees with its model on .* it finds"):
        export_model(home, tmp_path, to="native", target="wasm")
    assert not list(tmp_path.iterdir())


def test_the_playground_marks_slots_as_you_type(native, world, texts, tmp_path):
    folder = native("wasm", name="home")
    shutil.copytree(ROOT / "examples/web", folder, dirs_exist_ok=True)
    script = """async (page, [sentences, texts]) => {
        const shown = [];
        for (const sentence of sentences) {
            await page.fill("textarea:enabled", sentence);
            shown.push(await Promise.all([".intent", "mark"].map((part) => page.locator(part).allTextContents())));
        }
        const answers = await page.evaluate(async (texts) => {
            const model = await (await import("./home.js")).load();
            return texts.map((text) => model.predict(Uint8Array.from(text)).intent);
        }, texts);
        return [shown, await page.locator("b, i").count(), await page.textContent("#time"), answers];
    }"""
    sentences = ["qwzzkx plrt", *COMMANDS, "Straße schließen <b>"]
    with serving(folder) as url:
        shown, markup, time, answers = in_browser(url, script, [sentences, list(map(list, texts))])
    for commands, (intents, marks) in zip(map(world.parse, sentences), shown, strict=True):
        assert intents == ([command.intent for command in commands] or ["No command"])
        assert marks == [slot.text for command in commands for slot in command.slots]
    assert markup == 0
    assert time.endswith(" µs")
    assert answers == intents_of(world, texts)
