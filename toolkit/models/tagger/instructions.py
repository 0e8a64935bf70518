"""Which CPUs have an instruction that picks bytes from a table, on which the tagger's speed rests.

The kernel calls two functions of its own that do so slowly. Each picks within every 16 bytes of a vector.
"""

PICK = {16: "bitintent_pick_16_bytes", 32: "bitintent_pick_32_bytes"}  # by the vector's bytes


def pick_instructions(triple: str, features: str) -> dict[int, str]:
    """LLVM's intrinsics that do the work of `PICK` on a CPU, such as one with the `features` "+avx2,+bmi"."""
    cpu = triple.partition("-")[0]
    has = set(features.split(","))
    if cpu == "x86_64" and "+avx2" in has:
        return {32: "llvm.x86.avx2.pshuf.b"}
    if cpu == "x86_64" and has & {"+ssse3", "+sse4.2"}:
        return {16: "llvm.x86.ssse3.pshuf.b.128"}
    if cpu in ("aarch64", "arm64"):
        return {16: "llvm.aarch64.neon.tbl1.v16i8"}
    return {16: "llvm.wasm.swizzle"} if cpu == "wasm32" else {}


def fit_instructions(text: str, triple: str, features: str) -> str:
    """The kernel's generic LLVM text, with calls to a CPU's own instructions where it has them."""
    for lanes, instruction in pick_instructions(triple, features).items():
        text = text.replace(f"call <{lanes} x i8> @{PICK[lanes]}", f"call <{lanes} x i8> @{instruction}")
    return text
