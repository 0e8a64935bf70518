"""Lists the packages from the tree. All else is in setup.cfg."""

from setuptools import find_namespace_packages, setup

FOLDERS = {
    "bitintent": "toolkit",
    "bitintent.export": "export",
    "bitintent.devices": "devices",
    "bitintent.benchmarks": "benchmarks",
}

packages = []
for package, folder in FOLDERS.items():
    packages.append(package)
    packages += [f"{package}.{name}" for name in find_namespace_packages(folder)]

# Every folder counts as a package, so "*" takes in every data file.
setup(package_dir=FOLDERS, packages=packages, package_data={"": ["*"]})
