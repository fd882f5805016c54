"""Mappings that users save by name, so that a bank's next export needs no setting up."""

import msgspec

from cases.importing.options import Options
from cases.importing.problems import ImportRefused
from cases.models import SavedMapping


def save_mapping(*, name: str, headers: list[str], options: Options) -> None:
    # The next statement from this bank may well be another account's.
    kept = msgspec.to_builtins(msgspec.structs.replace(options, account=None, include=()))
    SavedMapping.objects.update_or_create(name=name, defaults={"headers": headers, "options": kept})


def saved_options(name: str) -> Options:
    if mapping := SavedMapping.objects.filter(name=name).first():
        return msgspec.convert(mapping.options, Options)
    raise ImportRefused(f"No mapping is saved as {name}. The saved ones are: {', '.join(mapping_names()) or 'none'}")


def mapping_names(*, fitting: list[str] | None = None) -> list[str]:
    """All of them, or those that were saved for a file with these very headers."""
    mappings = SavedMapping.objects.all() if fitting is None else SavedMapping.objects.filter(headers=fitting)
    return list(mappings.order_by("name").values_list("name", flat=True))
