# A file tree with the real adb client and daemon, and Android's own shell and utilities. Debian 12 has no adbd.
# The daemon gives a shell to anyone who reaches it: only tests/devices/android.py may start it.
if [ ! -e android/ready ]; then
    as_root rm -rf android
    as_root mmdebstrap --quiet --variant=apt --include=adb,adbd,toybox,mksh,iproute2 trixie android \
        "$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' | head -1)"
    as_root mkdir android/data
    as_root touch android/ready
fi
