"""The classifiers and taggers that `compare` trains and measures. `entrants` lists them.

Each has a maker, `make(data, path, **options)`, which trains on `data` and writes a file or folder at `path`, and an
opener, `open(path)`, as `bitintent.devices.programs.worker` takes it. A module whose opener runs on boards imports
nothing of bitintent's at its top.
"""
