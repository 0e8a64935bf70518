"""What each target of a native export is, down to the oldest CPU that it must run on."""

from typing import NamedTuple


class Target(NamedTuple):
    triple: str
    family: str  # as the kernel's `FAMILY`
    suffixes: tuple[str, ...]  # of the libraries that it has
    cpu: str = "generic"
    features: str = ""
    faster: tuple[str, ...] = ()  # features of further copies of the kernel, of which `dispatch.c.in` picks one

    @property
    def is_32_bit(self) -> bool:
        return not self.triple.startswith(("x86_64", "aarch64", "arm64"))


_ELF = (".so", ".a")
_AVX2 = "+avx2,+bmi,+bmi2,+popcnt,-false-deps-lzcnt-tzcnt"
_AVX512 = f"{_AVX2},+avx512f,+avx512bw,+avx512dq,+avx512vl,+avx512vnni,+avx512vpopcntdq,-prefer-256-bit"
TARGETS = {
    "linux-x86_64": Target("x86_64-unknown-linux-gnu", "x86", _ELF, "x86-64", faster=(_AVX2, _AVX512)),
    "linux-aarch64": Target("aarch64-unknown-linux-gnu", "neon", _ELF, "generic", "+neon"),
    "linux-armv7": Target("armv7a-unknown-linux-gnueabihf", "neon", _ELF, "generic", "+neon,+vfp3"),
    "android-arm64": Target("aarch64-unknown-linux-android21", "neon", _ELF, "generic", "+neon"),
    "android-x86_64": Target("x86_64-unknown-linux-android21", "x86", _ELF, "x86-64", "+sse4.2,+popcnt"),
    "ios-arm64": Target("arm64-apple-ios13.0", "neon", (".a",), "apple-a7"),
    "ios-simulator": Target("arm64-apple-ios14.0-simulator", "neon", (".a",), "apple-a7"),
    "wasm": Target(
        "wasm32-unknown-unknown", "wasm", (".wasm",), "mvp", "+simd128,+sign-ext,+bulk-memory,+nontrapping-fptoint"
    ),
    "cortex-m4": Target("thumbv7em-none-eabi", "scalar", (".a",), "cortex-m4", "+soft-float,-fpregs"),
}
