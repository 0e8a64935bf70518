"""An Android library module: the shared library for every ABI, the Kotlin wrapper, and a Gradle script."""

from pathlib import Path

from bitintent.export.job import Job
from bitintent.export.native.library import as_kernel_model, build_libraries
from bitintent.export.native.targets import BUNDLES, TARGETS
from bitintent.export.templates import fill
from bitintent.export.wrappers import kotlin_source


def build_android_module(job: Job) -> dict[Path, bytes]:
    """The module's files, by their paths within its folder."""
    model = as_kernel_model(job.model)
    java_class = f"{job.package}.{job.title}"
    library = f"lib{job.name}.so"
    files: dict[Path, bytes] = {}
    for target, abi in BUNDLES["android"].targets.items():
        path = Path("src/main/jniLibs", abi, library)
        files |= build_libraries(model, [path], job.name, TARGETS[target], java_class)
    files[Path("src/main/kotlin", *job.package.split("."), f"{job.title}.kt")] = kotlin_source(job, library)
    namespace = java_class.lower()  # which no two modules of an app may share
    files[Path("build.gradle")] = fill("export.wrappers", "build.gradle", namespace=namespace).encode()
    files[Path("consumer-rules.pro")] = fill("export.wrappers", "consumer-rules.pro", java_class=java_class).encode()
    return files
