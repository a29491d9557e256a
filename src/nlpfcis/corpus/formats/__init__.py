"""The file formats, a module each.

A module has `read(source)`, `write(records, target)` or both. One that writes names in `DROPS` the layers
that it cannot hold, and adds anything else that it leaves out to `target.left_out`.

One that has `join(parts, target)` can put together the files it wrote for pieces of a six-column table.
"""
