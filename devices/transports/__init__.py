"""The ways to reach a device: this machine, QEMU, SSH and adb."""
