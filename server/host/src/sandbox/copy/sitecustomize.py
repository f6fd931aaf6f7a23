"""Points editable installs of the workspace at the sandbox's copy of it."""

import os
import sys


def redirect(copy, tops):
    def moved(path):
        real = os.path.realpath(path)
        inside = any((real + "/").startswith(top + "/") for top in tops)
        return copy + real if inside else path

    sys.path[:] = [moved(path) for path in sys.path]
    # Setuptools maps packages to folders in a module of its own.
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: moved(path) for package, path in mapping.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = [moved(path) for path in paths]
