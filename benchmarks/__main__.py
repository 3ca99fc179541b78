"""Run the named benchmarks, or all: every module here that has a ``run`` function."""

import pkgutil
import sys
from importlib import import_module

import benchmarks


def main(names: list[str]) -> int:
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    missed = 0
    for name in names or [name for name in found if name != "__main__"]:
        module = import_module(f"benchmarks.{name}")
        if not hasattr(module, "run"):
            continue
        print(f"\n{name}", flush=True)
        for measurement in module.run():
            print(f"  {measurement}", flush=True)
            missed += not measurement.met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
