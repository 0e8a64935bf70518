"""The Swift that exports carry, under a real compiler for Linux. `check_swift.sh` installs one and runs this."""

import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from bitintent.export import export_model
from tests.export.answers import PROGRAMS, as_strings, assert_same
from tests.support import ROOT, hex_lines, run

LABELS = """
let model = try HomeModel(path: CommandLine.arguments[1])
for index in model.intents.indices {
    print(try model.predict(String(repeating: Character(Unicode.Scalar(UInt8(index + 1))), count: 5000)).intent!)
}
print(try model.predict("short").intent ?? "nil")
"""


@pytest.fixture
def work():
    """A folder inside the compiler's root."""
    with TemporaryDirectory(dir=Path(os.environ["SWIFT_ROOT"], "tmp")) as folder:
        yield Path(folder)


def inside(work, script, **options):
    """Run a shell script in `work`, within the compiler's root."""
    root = work.parents[1]
    confined = ("unshare", "--mount", "--pid", "--net", "--fork", f"--root={root}", "--mount-proc")
    return run(*confined, f"--wd=/tmp/{work.name}", "env", "-i", "PATH=/usr/bin", "sh", "-ec", script, **options)


def test_the_packages_wrapper_and_headers_give_the_kernels_answers(work, native, world, texts):
    """The package's own source and module map are compiled. Only the library is Linux's."""
    export_model(world, work / "package", to="native", target="ios", name="model")
    shutil.copy(native("linux-x86_64") / "libmodel.a", work)
    shutil.copy(PROGRAMS / "main.swift", work)
    swiftc = "swiftc -warnings-as-errors -I package/CModelModel.xcframework/ios-arm64/Headers"
    module = "-parse-as-library -module-name ModelModel -emit-module -emit-object -o wrapper.o"
    for version in (6, 5):
        inside(work, f"{swiftc} -swift-version {version} {module} package/Sources/ModelModel/ModelModel.swift")
    inside(work, f"{swiftc} -I . main.swift wrapper.o libmodel.a -lm -o answer")
    given = as_strings(world, texts)
    assert_same(world, given, inside(work, "./answer", stdin=hex_lines(given)).stdout, utf16=True)


def test_the_package_manager_reads_the_manifest(work, home):
    export_model(home, work, to="native", target="ios", name="home")
    package = json.loads(inside(work, "swift package describe --type json").stdout)
    assert {target["name"]: target["type"] for target in package["targets"]} == {
        "HomeModel": "library",
        "CHomeModel": "binary",
    }
    shutil.copy(ROOT / "examples/ios/HomeApp.swift", work)
    inside(work, "swiftc -parse -parse-as-library HomeApp.swift")  # Linux has no SwiftUI to check its types against


def test_the_wrapper_of_one_library_finds_its_module(work, home):
    export_model(home, work, to="native", target="linux-x86_64", name="home", wrapper="swift")
    (work / "main.swift").write_text('print(HomeModel.predict("fan on").intent!)')
    assert inside(work, "swiftc -I . HomeModel.swift main.swift libhome.a -o ask; ./ask").stdout == "fan_on\n"


def test_the_tflite_wrapper_reads_its_labels_from_the_file(work, home, home_bit, mixed, mixed_tflite):
    export_model(home, work / "home.tflite", to="tflite", wrapper="swift")
    for file in (PROGRAMS / "TensorFlowLite.swift", mixed_tflite, home_bit):
        shutil.copy(file, work)
    (work / "main.swift").write_text(LABELS)
    inside(work, "swiftc -parse-as-library -emit-module -emit-object TensorFlowLite.swift")
    inside(work, "swiftc -warnings-as-errors -I . HomeModel.swift main.swift TensorFlowLite.o -o labels")
    assert inside(work, "./labels mixed.tflite").stdout.splitlines() == [*mixed.intents, "nil"]
    assert "UnfitFile" in inside(work, "./labels home.bit", check=False).stderr
