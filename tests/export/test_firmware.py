"""The targets for small CPUs, in programs with no C library, linked by GCC and by clang, and run under QEMU."""

import select
import subprocess
import sys

import pytest

from tests.export.answers import PROGRAMS, STRICT, assert_same
from tests.support import HOME_TEST, HOME_TRAIN, ROOT, need_program, run, texts_of

pytestmark = pytest.mark.slow
SCRIPT = """
MEMORY {{ FLASH (rx) : ORIGIN = {flash}, LENGTH = 1M }}
ENTRY(_start)
SECTIONS {{
    .text : {{ KEEP(*(.vectors)) *(.text*) *(.rodata*) }} > FLASH
    /DISCARD/ : {{ *(.ARM.exidx*) }}
}}
stack_top = {ram} + 64K;
"""
MORE_MEMORY = ("-global", "nrf51-soc.flash-size=1048576", "-global", "nrf51-soc.sram-size=65536")
# Each board's options for QEMU, and where its flash and RAM begin.
BOARDS = {
    "cortex-m0plus": (("-M", "microbit", *MORE_MEMORY), 0, 0x20000000),
    "cortex-m4": (("-M", "mps2-an386"), 0, 0x20000000),
    "cortex-m33": (("-M", "mps2-an505"), 0x10000000, 0x38000000),
}
NO_CONSOLE = ("-display", "none", "-monitor", "none")


def gcc(*options):
    return [need_program("arm-none-eabi-gcc"), "-mthumb", "-nostdlib", "-Wl,-z,noexecstack", *STRICT, *options]


def gcc_i686():
    return [need_program("gcc"), "-m32", "-nostdlib", "-static", "-fno-pie", "-mstackrealign", *STRICT]


def clang(target, cpu):
    """Zig's clang, with LLD and its own compiler runtime."""
    return [sys.executable, "-m", "ziglang", "cc", f"--target={target}", f"-mcpu={cpu}", "-Os"]


def build(folder, texts, compiler, *options):
    """bare.c, with the sentences inside it."""
    escaped = "".join(f"\\x{byte:02x}" for text in texts for byte in text)
    sizes = ", ".join(str(len(text)) for text in texts)
    source = f'static const char sentences[] = "{escaped}";\nstatic const uint16_t sizes[] = {{{sizes}}};\n'
    (folder / "sentences.h").write_text(source)
    inputs = (PROGRAMS / "bare.c", folder / "libmodel.a")
    run(*compiler, "-ffreestanding", "-I", folder, *inputs, *options, "-o", folder / "elf", cwd=folder)
    return folder / "elf"


def run_on_board(target, folder, texts, compiler, *options):
    """What the firmware prints."""
    board, flash, ram = BOARDS[target]
    (folder / "board.ld").write_text(SCRIPT.format(flash=flash, ram=ram))
    firmware = build(folder, texts, compiler, "-T", folder / "board.ld", *options)
    console = ("-serial", "none", "-chardev", "stdio,id=out", "-semihosting-config", "enable=on,chardev=out")
    return run(need_program("qemu-system-arm"), *board, *NO_CONSOLE, *console, "-kernel", firmware, timeout=120).stdout


@pytest.mark.parametrize(
    ("target", "toolchain", "options"),
    [
        ("cortex-m0plus", gcc, ["-mcpu=cortex-m0plus"]),
        ("cortex-m4", gcc, ["-mcpu=cortex-m4", "-mfloat-abi=hard"]),
        ("cortex-m4", clang, ["thumb-freestanding-eabi", "cortex_m4"]),
        ("cortex-m33", gcc, ["-mcpu=cortex-m33+nodsp+nofp"]),
        ("cortex-m33", gcc, ["-mcpu=cortex-m33", "-mfloat-abi=hard"]),
    ],
)
def test_firmware_gives_the_kernels_answers(native, world, texts, target, toolchain, options):
    runtime = ["-lgcc"] if toolchain is gcc else []
    output = run_on_board(target, native(target), texts[::3], toolchain(*options), *runtime)
    assert_same(world, texts[::3], output, raw=True)


@pytest.fixture(scope="module")
def small(train):
    """The bundled example, which has slots, at the size that examples/README.md trains it for firmware."""
    return train(HOME_TRAIN, max_size="200KB")


def test_a_cortex_m4_with_slots_fits_its_flash_and_ram(native, small):
    """`pytest -s` shows the figures."""
    longest = ("dim the hall " + "a " * 200)[: small.max_bytes - 1]  # the stack grows with the count of words
    texts = [text.encode() for text in (*texts_of(HOME_TEST), longest)]
    folder = native("cortex-m4", small)
    compiler = gcc("-mcpu=cortex-m4", "-DFOOTPRINT", "-Wl,--gc-sections")
    *usual, most = map(int, run_on_board("cortex-m4", folder, texts, compiler, "-lgcc").split())
    flash = int(run("arm-none-eabi-size", folder / "elf").stdout.splitlines()[1].split()[0]) - sum(map(len, texts))
    print(f"flash: {flash} bytes. RAM: {max(usual)} bytes on the test sentences, {most} on the longest sentence")
    assert small.parser().slot_names
    assert flash <= 384_000
    assert max(usual) < most <= 32_000


def test_riscv_needs_only_the_extensions_of_an_esp32_c3(native, world, texts):
    program = build(native("riscv32"), texts, clang("riscv32-freestanding-none", "generic_rv32+m+c"))
    done = run(need_program("qemu-riscv32-static"), "-cpu", "rv32,a=false,f=false,d=false", program)
    assert_same(world, texts, done.stdout, raw=True)


def test_armv6_runs_on_the_cpu_of_a_pi_zero(native, world, texts):
    """Debian's C library needs ARMv7, so the program has none."""
    compiler = gcc("-marm", "-mcpu=arm1176jzf-s", "-mfloat-abi=hard")
    program = build(native("linux-armv6"), texts, compiler, "-lgcc")
    assert_same(world, texts, run(need_program("qemu-arm-static"), "-cpu", "arm1176", program).stdout, raw=True)


@pytest.mark.parametrize(
    ("target", "toolchain", "options", "emulator"),
    [
        ("android-armv7", gcc, ["-march=armv7-a", "-marm"], ["qemu-arm-static", "-cpu", "cortex-a8"]),
        ("android-x86", gcc_i686, [], ["qemu-i386-static", "-cpu", "n270"]),
    ],
)
def test_androids_32_bit_code_runs_in_a_linux_program(native, world, texts, target, toolchain, options, emulator):
    program = build(native(target), texts, toolchain(*options), *(["-lgcc"] if toolchain is gcc else []))
    assert_same(world, texts, run(need_program(emulator[0]), *emulator[1:], program).stdout, raw=True)


def test_the_example_fits_and_answers_on_its_serial_port(native, small):
    folder = native("cortex-m4", small, name="home")
    example = ROOT / "examples/cortex_m"
    compiler = gcc("-mcpu=cortex-m4", "-Os", "-Wl,--gc-sections", "-I", folder, "-T", example / "board.ld")
    run(*compiler, example / "main.c", folder / "libhome.a", "-lgcc", "-o", folder / "elf")
    answers = {
        "dim the hall to forty percent and lock the door": "dim_lights room=hall level=forty percent; lock_door",
        "qwzzkx plrt": "(none)",
        "lock the door" + " and then" * 40: "(none)",
    }
    command = [need_program("qemu-system-arm"), *BOARDS["cortex-m4"][0], *NO_CONSOLE, "-serial", "stdio"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*command, "-kernel", folder / "elf"], **pipes) as board:
        try:
            for line, answer in answers.items():
                board.stdin.write(f"{line}\n".encode())
                assert select.select([board.stdout], [], [], 30)[0]
                assert board.stdout.readline().decode().strip() == answer
        finally:
            board.kill()
