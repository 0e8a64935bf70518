#!/bin/sh
# Installs bitintent into .venv, then trains, exports and measures a model of smart-home commands.
set -eu
cd "$(dirname "$0")"

[ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv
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
