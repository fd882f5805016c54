"""Finding the modules that register things, by name, as Django finds `admin` and `models`."""

import pkgutil
from importlib import import_module
from types import ModuleType

from django.conf import settings

# A module of one of these names is imported at start-up, wherever in an app it lies.
REGISTERING_MODULES = ("events", "reducers", "reactions", "receivers", "jobs", "panels")
# Django loads these itself, and in its own time.
DJANGOS_OWN = {"admin", "management", "migrations"}


def import_registering_modules() -> None:
    for app in settings.PROJECT_APPS:
        for name in REGISTERING_MODULES:
            for path in sorted((settings.BASE_DIR / app).rglob(f"{name}.py")):
                parts = path.relative_to(settings.BASE_DIR).with_suffix("").parts
                if DJANGOS_OWN.isdisjoint(parts):
                    import_module(".".join(parts))


def import_submodules(package: str) -> list[ModuleType]:
    """Every module of a package and of its subpackages, in order of name."""
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    return [import_module(module.name) for module in found]
