"""The wrappers, and the Android module and Swift package. `check_swift.sh` compiles and runs the Swift."""

import plistlib
import re
import shutil
import struct
import sys

import pytest

from bitintent.export import export_model
from tests.export.answers import PROGRAMS, as_json, as_strings, assert_same
from tests.support import arm_python, cli, need_module, need_program, run

pytestmark = pytest.mark.slow
LONE_SURROGATES = ["Wecker\ud83d aus", "\udc4d👍\ud83d"]


@pytest.mark.parametrize(
    ("target", "arch"),
    [("linux-x86_64", None), ("linux-aarch64", "arm64"), ("linux-armv7", "armhf"), ("linux-armv6", "armhf")],
)
def test_the_python_wrapper_needs_only_the_standard_library(native, world, texts, target, arch):
    given = [*texts, *as_strings(world, texts), *LONE_SURROGATES][:: 3 if arch else 1]
    python = arm_python(arch) if arch else [sys.executable]
    program = (PROGRAMS / "answer.py").read_text()
    done = run(*python, "-S", "-c", program, stdin=as_json(given), cwd=native(target))
    assert_same(world, given, done.stdout)


def test_the_javascript_wrapper_follows_a_retrained_model(native, exported, home, world, texts):
    folder = native("wasm", home)
    shutil.copy(exported("wasm", world, "model") / "model.wasm", folder)
    (folder / "package.json").write_text('{"type": "module"}')
    given = [*texts, *as_strings(world, texts), *LONE_SURROGATES]
    done = run(need_program("node"), PROGRAMS / "answer.mjs", folder / "model.js", stdin=as_json(given))
    assert_same(world, given, done.stdout, utf16=True)


def test_the_command_takes_a_librarys_own_name(home_bit, tmp_path):
    need_module("ziglang")
    cli("export", home_bit, *"--to native --target wasm --wrapper javascript -o".split(), tmp_path / "my #1.wasm")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    code = "const model = await (await import('./home.js')).load(); console.log(model.predict('fan on').intent)"
    assert run(need_program("node"), "--input-type=module", "-e", code, cwd=tmp_path).stdout == "fan_on\n"


@pytest.fixture(scope="module")
def android(world, tmp_path_factory):
    need_module("ziglang")
    folder = tmp_path_factory.mktemp("android")
    export_model(world, folder, to="native", target="android", name="model", package="com.example.my_app")
    return folder


@pytest.fixture(scope="module")
def kotlin(android, home_bit, tmp_path_factory):
    """The command that runs a class. Both wrappers are compiled at once, since the compiler is slow to start."""
    folder = tmp_path_factory.mktemp("kotlin")
    cli("export", home_bit, *"--to tflite --wrapper kotlin --wrapper swift -o".split(), folder / "home.tflite")
    assert (folder / "HomeModel.swift").exists()
    wrappers = (android / "src/main/kotlin/com/example/my_app/ModelModel.kt", folder / "HomeModel.kt")
    run(need_program("kotlinc"), *wrappers, *PROGRAMS.glob("*.kt"), "-d", folder / "classes")
    return ["kotlin", "-J-Xcheck:jni", "-cp", folder / "classes"]


@pytest.mark.parametrize("target", ["android", "linux-x86_64"])
def test_kotlin_gives_the_kernels_answers_through_jni(kotlin, android, native, world, texts, target):
    """An Android library needs nothing of Android, so a Linux JVM loads the one for x86-64."""
    folder = android / "src/main/jniLibs/x86_64" if target == "android" else native(target)
    given = [*as_strings(world, texts), *LONE_SURROGATES]
    lines = "".join(text.encode("utf-16-be", "surrogatepass").hex() + "\n" for text in given)
    done = run(*kotlin, f"-Djava.library.path={folder}", "AnswerKt", stdin=lines.encode())
    assert_same(world, given, done.stdout, utf16=True)


def test_the_kotlin_tflite_wrapper_reads_its_labels_from_the_file(kotlin, mixed, mixed_tflite, home_bit):
    assert run(*kotlin, "LabelsKt", mixed_tflite).stdout.splitlines() == [*mixed.intents, "null"]
    assert "is not from bitintent" in run(*kotlin, "LabelsKt", home_bit, check=False).stderr


def test_every_abi_has_large_pages_the_same_functions_and_no_dependency(android):
    machines = {"arm64-v8a": "AArch64", "armeabi-v7a": "ARM", "x86": "Intel 80386", "x86_64": "X86-64"}
    functions = set()
    for abi, machine in machines.items():
        facts = run("readelf", "-hldW", "--dyn-syms", android / "src/main/jniLibs" / abi / "libmodel.so").stdout
        assert re.search(f"Machine:.* {machine}\n", facts)
        assert set(re.findall(r"LOAD.* (\w+)$", facts, re.MULTILINE)) == {"0x4000"}
        assert not re.search(r"NEEDED|TEXTREL|hard-float|UND \w", facts)
        functions.add(frozenset(re.findall(r"Java_com_example_my_1app_ModelModel_\w+", facts)))
    assert len(functions) == 1 and all(functions)


def test_the_xcframework_holds_what_its_list_says(home, tmp_path):
    need_module("ziglang")
    export_model(home, tmp_path, to="native", target="ios", name="home")
    framework = tmp_path / "CHomeModel.xcframework"
    cpu_types = {"arm64": 0x0100000C, "x86_64": 0x01000007}
    found = []
    for entry in plistlib.loads((framework / "Info.plist").read_bytes())["AvailableLibraries"]:
        folder = framework / entry["LibraryIdentifier"]
        assert (folder / entry["HeadersPath"] / "CHomeModel/home.h").exists()
        archives = thin_archives((folder / entry["LibraryPath"]).read_bytes())
        platform = 7 if entry.get("SupportedPlatformVariant") == "simulator" else 2
        for architecture, archive in zip(entry["SupportedArchitectures"], archives, strict=True):
            assert archive.startswith(b"!<arch>\n") and b"_home_classify" in archive
            assert struct.pack("<II", 0xFEEDFACF, cpu_types[architecture]) in archive
            assert struct.pack("<III", 0x32, 24, platform) in archive  # LC_BUILD_VERSION
            found.append((architecture, platform))
    assert found == [("arm64", 2), ("arm64", 7), ("x86_64", 7)]


def thin_archives(data):
    magic, count = struct.unpack_from(">II", data)
    if magic != 0xCAFEBABE:
        return [data]
    return [data[start : start + size] for _, _, start, size, _ in struct.iter_unpack(">5I", data[8 : 8 + 20 * count])]
