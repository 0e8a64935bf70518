#!/bin/sh
# Installs bitintent into .venv, then trains, exports and measures a model of smart-home commands.
set -eu
cd "$(dirname "$0")"

# Larq runs on Python 3.11 and 3.12 only.
for python in ${PYTHON:-python3 python3.12 python3.11}; do
    [ -x .venv/bin/pip ] && break
    if "$python" -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])' 2>/dev/null; then
        "$python" -m venv .venv
    fi
done
[ -x .venv/bin/pip ] || { echo "Training needs Python 3.11 or 3.12. Install one, or set PYTHON to it." >&2; exit 1; }
.venv/bin/pip install --quiet --disable-pip-version-check --editable ".[train,dev]"

run() {
    printf '\n$ bitintent %s\n' "$*"
    .venv/bin/bitintent "$@"
}
run train examples/smart_home/train.csv -o home.bit
run predict home.bit "switch the lamp off" "will it rain tonight" "who wrote Hamlet"
run evaluate home.bit examples/smart_home/test.csv
run export home.bit --to tflite -o home.tflite
run bench home.bit home.tflite --data examples/smart_home/test.csv
