#!/bin/bash
# Compiles and runs the Swift wrappers and package: `tests/export/check_swift.sh [FOLDER]`, as root on Debian.
# The compiler takes 2.5 GB, too much for each CI run. It is installed in FOLDER, once.
set -euo pipefail
root=$(realpath -m "${1:-build/swift}")
if [ ! -e "$root/usr/bin/swiftc" ]; then
    mkdir -p "$root"
    mmdebstrap --variant=apt --include=swiftlang,libc6-dev,libstdc++-14-dev trixie "$root"
fi
SWIFT_ROOT=$root exec pytest "$(dirname "$0")/swift_checks.py"
