"""The kernel and the model as a library with a C interface, alone or inside an Android module or a Swift package."""

from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.export.job import Built, Job
from bitintent.export.native.checking import check_library, command_texts
from bitintent.export.native.library import as_kernel_model, build_header, build_libraries, library_paths
from bitintent.export.native.targets import BUNDLES, TARGET_NAMES, TARGETS
from bitintent.export.wrappers import wrap_library
from bitintent.export.wrappers.android import build_android_module
from bitintent.export.wrappers.ios import build_swift_package

_BUNDLERS = {"android": build_android_module, "ios": build_swift_package}


def build(job: Job) -> Built:
    model = as_kernel_model(job.model)
    if job.target not in TARGET_NAMES:
        problem = f"there is no target {job.target!r}" if job.target else "--to native needs a --target"
        raise BitintentError(f"{problem}: choose one of {', '.join(TARGET_NAMES)}")
    require("native", "a native export")
    if job.target in BUNDLES:
        files = _bundle(job, job.target)
        targets = [TARGETS[name] for name in BUNDLES[job.target].targets]
    else:
        files = _libraries(job, job.target)
        targets = [TARGETS[job.target]]
    texts = [*job.texts, *command_texts(model)]
    # Targets of one family share their code until the last step, which this CPU cannot run anyway.
    for family in sorted({target.family for target in targets}):
        check_library(model, family, texts)
    return Built(files, len(texts))


def _libraries(job: Job, target_name: str) -> dict[Path, bytes]:
    model = as_kernel_model(job.model)
    target = TARGETS[target_name]
    paths = library_paths(job.output, job.name, target)
    wrappers = wrap_library(job, target, paths)
    java_class = f"{job.package}.{job.title}" if "kotlin" in job.wrappers else None
    files = build_libraries(model, paths, job.name, target, java_class)
    if target.family != "wasm":
        files[paths[0].with_name(f"{job.name}.h")] = build_header(model, job.name)
    return files | wrappers


def _bundle(job: Job, name: str) -> dict[Path, bytes]:
    language = BUNDLES[name].wrapper
    if set(job.wrappers) - {language}:
        raise BitintentError(f"--target {name} comes with its {language} wrapper, and takes no other")
    if job.output.suffix in (".so", ".a", ".aar", ".xcframework") or job.output.is_file():
        raise BitintentError(f"cannot write {job.output}: for this target, name a folder")
    return {job.output / path: content for path, content in _BUNDLERS[name](job).items()}
