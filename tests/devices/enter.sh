# `unshare -Urm sh enter.sh ROOT QEMU SHARED SCRIPT` runs SCRIPT in the ARM file tree ROOT, with the folder SHARED
# at its own path. The mounts, and the rule that sends ARM programs to QEMU, exist only in that namespace (Linux 6.7).
set -e
root=$1 view=$3/view
mkdir -p "$view" "$root/dev" "$root/sys" "$root/tmp"
mount -t binfmt_misc none "$view"
cat "/usr/lib/binfmt.d/$2.conf" >"$view/register"
mount -t tmpfs none "$root/tmp"
cp "$root/proc/cpuinfo" "$root/tmp"
for folder in /proc /sys /dev "$3"; do
    mkdir -p "$root$folder"
    mount --rbind "$folder" "$root$folder"
done
mount --bind "$root/tmp/cpuinfo" "$root/proc/cpuinfo"
LD_LIBRARY_PATH=$(cd "$root" && for name in usr/lib/*/blas usr/lib/*/lapack; do printf '/%s:' "$name"; done)
# QEMU's default CPU has vector extensions on which onnxruntime gives wrong answers.
[ "$2" = qemu-arm ] && QEMU_CPU=cortex-a7 || QEMU_CPU=cortex-a72
export LD_LIBRARY_PATH QEMU_CPU
exec /usr/sbin/chroot "$root" /bin/sh -c "$4"
