"""A Swift package: the wrapper, around an xcframework of static libraries for iPhones and their simulator."""

import plistlib
import struct
from pathlib import Path

from bitintent.export.job import Job
from bitintent.export.native.library import as_kernel_model, build_header, build_libraries
from bitintent.export.native.targets import BUNDLES, TARGETS
from bitintent.export.templates import fill
from bitintent.export.wrappers import swift_source

# From Apple's <mach-o/fat.h> and <mach/machine.h>.
_FAT_MAGIC = 0xCAFEBABE
_CPU_TYPE_AND_SUBTYPE = {"arm64": (0x0100000C, 0), "x86_64": (0x01000007, 3)}
_ALIGNMENT_BITS = 3


def build_swift_package(job: Job) -> dict[Path, bytes]:
    """The package's files, by their paths within its folder."""
    model = as_kernel_model(job.model)
    module = f"C{job.title}"
    framework = Path(f"{module}.xcframework")
    library = Path(f"lib{job.name}.a")
    files = {}
    entries = []
    for variant, archives in _archives(job, library).items():
        identifier = "-".join(filter(None, ("ios", "_".join(archives), variant)))
        files[framework / identifier / library] = _universal(archives)
        # Xcode copies all frameworks' headers to one place, where two module maps at the top would collide.
        headers = framework / identifier / "Headers" / module
        files[headers / f"{job.name}.h"] = build_header(model, job.name)
        files[headers / "module.modulemap"] = f'module {module} {{\n    header "{job.name}.h"\n}}\n'.encode()
        entry = {
            "LibraryIdentifier": identifier,
            "LibraryPath": library.name,
            "HeadersPath": "Headers",
            "SupportedArchitectures": list(archives),
            "SupportedPlatform": "ios",
        }
        entries.append(entry | ({"SupportedPlatformVariant": variant} if variant else {}))
    info = {"AvailableLibraries": entries, "CFBundlePackageType": "XFWK", "XCFrameworkFormatVersion": "1.0"}
    files[framework / "Info.plist"] = plistlib.dumps(info)
    files[Path("Sources", job.title, f"{job.title}.swift")] = swift_source(job)
    files[Path("Package.swift")] = fill("export.wrappers", "Package.swift", title=job.title).encode()
    return files


def _archives(job: Job, library: Path) -> dict[str, dict[str, bytes]]:
    """The static library for each architecture, for devices (under "") and for the simulator."""
    archives: dict[str, dict[str, bytes]] = {"": {}, "simulator": {}}
    for name, architecture in BUNDLES["ios"].targets.items():
        target = TARGETS[name]
        variant = "simulator" if target.triple.endswith("-simulator") else ""
        built = build_libraries(as_kernel_model(job.model), [library], job.name, target)
        archives[variant][architecture] = built[library]
    return archives


def _universal(archives: dict[str, bytes]) -> bytes:
    """One file for several architectures, as `lipo -create` makes it."""
    if len(archives) == 1:
        return next(iter(archives.values()))
    header = struct.pack(">II", _FAT_MAGIC, len(archives))
    entry = struct.Struct(">5I")
    start = len(header) + entry.size * len(archives)
    body = b""
    for architecture, archive in archives.items():
        body += bytes(-(start + len(body)) % (1 << _ALIGNMENT_BITS))
        header += entry.pack(*_CPU_TYPE_AND_SUBTYPE[architecture], start + len(body), len(archive), _ALIGNMENT_BITS)
        body += archive
    return header + body
