"""The CPU as this process sees it.

Under Valgrind or QEMU that is not the CPU of /proc/cpuinfo, nor the one that a child process sees.
"""

import ctypes
import os
import sys
from functools import cache
from typing import NamedTuple

from bitintent.jit.executable import load_executable

# void cpuid(uint32_t leaf, uint32_t subleaf, uint32_t registers[4]), in x86-64's System V convention.
_CPUID = bytes.fromhex(
    "53"  # push rbx
    "4989d0"  # mov r8, rdx
    "89f8"  # mov eax, edi
    "89f1"  # mov ecx, esi
    "0fa2"  # cpuid
    "418900"  # mov [r8], eax
    "41895804"  # mov [r8 + 4], ebx
    "41894808"  # mov [r8 + 8], ecx
    "4189500c"  # mov [r8 + 12], edx
    "5b"  # pop rbx
    "c3"  # ret
)
_EAX, _EBX, _ECX, _EDX = range(4)
# For each leaf and subleaf of CPUID, the registers that name the model and its instructions. They agree on all cores.
_X86_REGISTERS = {
    (1, 0): (_EAX, _ECX, _EDX),
    (7, 0): (_EBX, _ECX, _EDX),
    (7, 1): (_EAX, _EDX),
    (0xD, 0): (_EBX,),  # tells which vector registers the system has turned on
    (0x80000001, 0): (_ECX, _EDX),
}

_AT_HWCAP, _AT_HWCAP2 = 16, 26
# LLVM's name for each extension that a kernel can gain from, and its bit in Linux's arm64 <asm/hwcap.h>.
_ARM_FEATURES = {
    "fullfp16": (_AT_HWCAP, 10),
    "rdm": (_AT_HWCAP, 12),
    "dotprod": (_AT_HWCAP, 20),
    "i8mm": (_AT_HWCAP2, 13),
}


class Cpu(NamedTuple):
    """What LLVM needs to know to write code for a CPU."""

    name: str
    features: str


@cache
def identity() -> str:
    """Text that differs between CPUs that run different instructions. On Linux it costs no import of LLVM."""
    if _linux_machine() == "x86_64":
        return f"x86_64 {_x86_registers()}"
    return " ".join(describe())


def describe() -> Cpu:
    if _linux_machine() == "aarch64":  # LLVM would read /proc/cpuinfo
        return Cpu("generic", _arm_features())
    import llvmlite.binding as llvm

    return Cpu(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


def family() -> str:
    """The vector instructions to write kernels in, as `vectors.FAMILY` names them."""
    return "x86" if _linux_machine() == "x86_64" or "+sse2" in identity() else "neon"


def _linux_machine() -> str | None:
    return os.uname().machine if sys.platform == "linux" else None


def _x86_registers() -> list[int]:
    signature = ctypes.CFUNCTYPE(None, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p)
    cpuid = signature(load_executable(_CPUID))
    registers = (ctypes.c_uint32 * 4)()
    values = []
    for (leaf, subleaf), wanted in _X86_REGISTERS.items():
        cpuid(leaf, subleaf, registers)
        values += [registers[index] for index in wanted]
    return values


def _arm_features() -> str:
    getauxval = ctypes.CFUNCTYPE(ctypes.c_ulong, ctypes.c_ulong)(("getauxval", ctypes.CDLL(None)))
    present = [f"+{name}" for name, (word, bit) in _ARM_FEATURES.items() if getauxval(word) >> bit & 1]
    return ",".join(["+neon", *present])
