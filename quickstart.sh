#!/bin/sh
# Runs quickstart.py with PYTHON, or else with the first Python here that is new enough.
for python in ${PYTHON:-python3 python3.12 python3.11 python3.13 python3.14}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        exec "$python" "$(dirname "$0")/quickstart.py"
    fi
done
echo "bitintent needs Python 3.11 or later. Install one, or set PYTHON to it." >&2
exit 1
