"""What each target of a native export is, down to the oldest CPU that it must run on."""

from typing import NamedTuple


class Target(NamedTuple):
    triple: str
    family: str  # as `jit.vectors.FAMILY`
    suffixes: tuple[str, ...]  # of the kinds of library that it has
    cpu: str = "generic"
    features: str = ""
    faster: tuple[str, ...] = ()  # features of further copies of the kernel, of which `dispatch.c.in` picks one
    glue: tuple[str, ...] = ()  # Zig's target and options for C that joins a shared library

    @property
    def is_32_bit(self) -> bool:
        return not self.triple.startswith(("x86_64", "aarch64", "arm64"))

    @property
    def is_firmware(self) -> bool:
        """Whether it runs with no operating system."""
        return "-none-" in self.triple

    @property
    def is_apple(self) -> bool:
        return "-apple-" in self.triple


class Bundle(NamedTuple):
    """Libraries for several targets, with a wrapper, in the layout that a build tool takes."""

    wrapper: str
    targets: dict[str, str]  # each with the platform's own name for its architecture


_ELF = (".so", ".a")
_STATIC = (".a",)
_AVX2 = "+avx2,+bmi,+bmi2,+popcnt,-false-deps-lzcnt-tzcnt"
_AVX512 = f"{_AVX2},+avx512f,+avx512bw,+avx512dq,+avx512vl,+avx512vnni,+avx512vpopcntdq,-prefer-256-bit"
_WASM = "+simd128,+sign-ext,+bulk-memory,+nontrapping-fptoint"
_NO_FPU = "+soft-float,-fpregs"
_X86_64_GLUE = ("x86_64-linux-none",)
_AARCH64_GLUE = ("aarch64-linux-none",)
_ARMV6_GLUE = ("arm-linux-eabihf", "-mcpu=arm1176jzf_s")

# An ARM triple needs its `-unknown`. Without it, LLVM calls GNU's `__mulsf3` for the ABI's `__aeabi_fmul`.
TARGETS = {
    "linux-x86_64": Target("x86_64-unknown-linux-gnu", "x86", _ELF, "x86-64", "", (_AVX2, _AVX512), _X86_64_GLUE),
    "linux-aarch64": Target("aarch64-unknown-linux-gnu", "neon", _ELF, features="+neon", glue=_AARCH64_GLUE),
    "linux-armv7": Target(
        "armv7a-unknown-linux-gnueabihf", "neon", _ELF, features="+neon,+vfp3", glue=("arm-linux-eabihf",)
    ),
    "linux-armv6": Target("armv6kz-unknown-linux-gnueabihf", "scalar", _ELF, "arm1176jzf-s", glue=_ARMV6_GLUE),
    "android-arm64": Target("aarch64-unknown-linux-android21", "neon", _ELF, features="+neon", glue=_AARCH64_GLUE),
    "android-armv7": Target(
        "armv7a-unknown-linux-android21", "neon", _ELF, features="+neon,+vfp3", glue=("arm-linux-eabi",)
    ),
    "android-x86_64": Target(
        "x86_64-unknown-linux-android21", "x86", _ELF, "x86-64", "+sse4.2,+popcnt", glue=_X86_64_GLUE
    ),
    "android-x86": Target("i686-unknown-linux-android21", "x86", _ELF, "pentium4", "+ssse3", glue=("x86-linux-none",)),
    "ios-arm64": Target("arm64-apple-ios13.0", "neon", _STATIC, "apple-a7"),
    "ios-simulator": Target("arm64-apple-ios14.0-simulator", "neon", _STATIC, "apple-a7"),
    "ios-simulator-x86_64": Target("x86_64-apple-ios13.0-simulator", "x86", _STATIC, "penryn"),
    "wasm": Target("wasm32-unknown-unknown", "wasm", (".wasm",), "mvp", _WASM),
    "cortex-m0plus": Target("thumbv6m-unknown-none-eabi", "scalar", _STATIC, "cortex-m0plus", "+strict-align"),
    "cortex-m4": Target("thumbv7em-unknown-none-eabi", "scalar", _STATIC, "cortex-m4", _NO_FPU),
    # The DSP extension is an option of the Cortex-M33.
    "cortex-m33": Target("thumbv8m.main-unknown-none-eabi", "scalar", _STATIC, "cortex-m33", f"{_NO_FPU},-dsp"),
    "riscv32": Target("riscv32-unknown-none-elf", "scalar", _STATIC, "generic-rv32", "+m,+c"),
}
BUNDLES = {
    "android": Bundle(
        "kotlin",
        {
            "android-arm64": "arm64-v8a",
            "android-armv7": "armeabi-v7a",
            "android-x86_64": "x86_64",
            "android-x86": "x86",
        },
    ),
    "ios": Bundle("swift", {"ios-arm64": "arm64", "ios-simulator": "arm64", "ios-simulator-x86_64": "x86_64"}),
}
TARGET_NAMES = (*BUNDLES, *TARGETS)
