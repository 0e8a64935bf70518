"""Native libraries, linked by real toolchains and run for real or under QEMU."""

import random

import pytest

from tests.export.answers import PROGRAMS, STRICT, assert_same
from tests.support import ROOT, hex_lines, in_browser, intents_of, need_program, run, serving

pytestmark = pytest.mark.slow


def build(compiler, folder, *options):
    inputs = (PROGRAMS / "hosted.c", folder / "libmodel.a")
    run(need_program(compiler), *STRICT, *options, "-I", folder, *inputs, "-o", folder / "answer")
    return folder / "answer"


def assert_answers(model, texts, *command):
    assert_same(model, texts, run(*command, stdin=hex_lines(texts)).stdout)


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
    assert (program.with_name("libmodel.so").stat().st_size - len(model.image())) < 64_000


def test_arbitrary_bytes_stay_in_bounds(native, world, net):
    rng = random.Random(0)
    pieces = [b"$", "ß".encode(), b"\xf0\x9f", b"\xcc\x81", b"a ", b"\xe2", "電".encode()]
    sizes = [rng.choice([rng.randrange(40), rng.randrange(250, 262), rng.randrange(5000)]) for _ in range(400)]
    texts = [rng.randbytes(size) for size in sizes] + [
        b"".join(rng.choices(rng.sample(pieces, 2), k=size))[:size] for size in sizes
    ]
    for model in (world, net("binary-mlp")):
        program = build("gcc", native("linux-x86_64", model))
        assert_answers(model, texts, need_program("valgrind"), "--error-exitcode=1", "-q", program)


def test_two_models_link_into_one_cpp_program_and_stay_read_only(native, home, world, tmp_path):
    folder = native("linux-x86_64", home, "first")
    native("linux-x86_64", world, "second")
    (tmp_path / "both.cpp").write_text(
        '#include <cstdio>\n#include "first.h"\n#include "second.h"\n'
        'int main() { std::printf("%s %s %d", first_predict("fan on").name,'
        'second_predict("Straße schließen").name, first_predict(0).intent); }'
    )
    run(need_program("g++"), *STRICT, "-I", folder, tmp_path / "both.cpp", *folder.glob("*.a"), "-o", tmp_path / "both")
    assert run(tmp_path / "both").stdout == f"fan_on {world.predict('Straße schließen').intent} -1"
    _, data, bss = run("size", folder / "libfirst.so").stdout.splitlines()[1].split()[:3]
    assert int(data) + int(bss) < 10_000


def test_the_web_page_classifies_as_you_type(native, world, texts, tmp_path):
    folder = native("wasm", name="home", wrapper="javascript")
    (folder / "index.html").write_bytes((ROOT / "examples/web/index.html").read_bytes())
    script = """async (page, texts) => {
        await page.fill("input:enabled", "Straße schließen");
        const answers = await page.evaluate(async (texts) => {
            const model = await (await import("./home.js")).load();
            return texts.map((text) => model.predict(text.map ? Uint8Array.from(text) : text).intent);
        }, texts);
        return [await page.textContent("output"), await page.locator("b").count(), answers];
    }"""
    strings = [text.decode(errors="replace") for text in texts]
    with serving(folder) as url:
        shown, markup, answers = in_browser(url, script, [*map(list, texts), *strings], tmp_path / "page.png")
    assert (shown, markup) == (world.predict("Straße schließen").intent, 0) and "<b>" in shown
    assert answers == intents_of(world, [*texts, *strings])
