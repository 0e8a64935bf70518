"""The targets for small CPUs, in programs with no C library, linked by GCC and by clang, and run under QEMU."""

import select
import subprocess
import sys

import pytest

from tests.export.answers import PROGRAMS, STRICT, assert_same
from tests.support import ROOT, intents_of, need_program, run

pytestmark = pytest.mark.slow
SCRIPT = """
MEMORY {{ FLASH (rx) : ORIGIN = {flash}, LENGTH = 1M }}
ENTRY(_start)
SECTIONS {{
    .text : {{ KEEP(*(.vectors)) *(.text*) *(.rodata*) }} > FLASH
    /DISCARD/ : {{ *(.ARM.exidx*) }}
}}
stack_top = {ram} + 16K;
"""
# Each board's options for QEMU, and where its flash and RAM begin.
BOARDS = {
    "cortex-m0plus": (("-M", "microbit", "-global", "nrf51-soc.flash-size=1048576"), 0, 0x20000000),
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
    folder = native(target)
    board, flash, ram = BOARDS[target]
    (folder / "board.ld").write_text(SCRIPT.format(flash=flash, ram=ram))
    runtime = ["-lgcc"] if toolchain is gcc else []
    firmware = build(folder, texts[::3], toolchain(*options), "-T", folder / "board.ld", *runtime)
    console = ("-serial", "none", "-chardev", "stdio,id=out", "-semihosting-config", "enable=on,chardev=out")
    done = run(need_program("qemu-system-arm"), *board, *NO_CONSOLE, *console, "-kernel", firmware, timeout=120)
    assert_same(world, texts[::3], done.stdout)


def test_riscv_needs_only_the_extensions_of_an_esp32_c3(native, world, texts):
    program = build(native("riscv32"), texts, clang("riscv32-freestanding-none", "generic_rv32+m+c"))
    done = run(need_program("qemu-riscv32-static"), "-cpu", "rv32,a=false,f=false,d=false", program)
    assert_same(world, texts, done.stdout)


def test_armv6_runs_on_the_cpu_of_a_pi_zero(native, world, texts):
    """Debian's C library needs ARMv7, so the program has none."""
    compiler = gcc("-marm", "-mcpu=arm1176jzf-s", "-mfloat-abi=hard")
    program = build(native("linux-armv6"), texts, compiler, "-lgcc")
    assert_same(world, texts, run(need_program("qemu-arm-static"), "-cpu", "arm1176", program).stdout)


@pytest.mark.parametrize(
    ("target", "toolchain", "options", "emulator"),
    [
        ("android-armv7", gcc, ["-march=armv7-a", "-marm"], ["qemu-arm-static", "-cpu", "cortex-a8"]),
        ("android-x86", gcc_i686, [], ["qemu-i386-static", "-cpu", "n270"]),
    ],
)
def test_androids_32_bit_code_runs_in_a_linux_program(native, world, texts, target, toolchain, options, emulator):
    program = build(native(target), texts, toolchain(*options), *(["-lgcc"] if toolchain is gcc else []))
    assert_same(world, texts, run(need_program(emulator[0]), *emulator[1:], program).stdout)


def test_the_example_fits_and_answers_on_its_serial_port(native, world, texts):
    folder = native("cortex-m4", name="home")
    example = ROOT / "examples/cortex_m"
    compiler = gcc("-mcpu=cortex-m4", "-Os", "-Wl,--gc-sections", "-I", folder, "-T", example / "board.ld")
    run(*compiler, example / "main.c", folder / "libhome.a", "-lgcc", "-o", folder / "elf")
    lines = [text.replace(b"\n", b" ").replace(b"\r", b" ") for text in texts[::8]]
    command = [need_program("qemu-system-arm"), *BOARDS["cortex-m4"][0], *NO_CONSOLE, "-serial", "stdio"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*command, "-kernel", folder / "elf"], **pipes) as board:
        try:
            for line, intent in zip(lines, intents_of(world, lines), strict=True):
                board.stdin.write(line + b"\n")
                assert select.select([board.stdout], [], [], 30)[0]
                assert board.stdout.readline().decode().strip() == (intent or "(none)")
        finally:
            board.kill()
