"""A stale form never undoes a colleague's save. It carries a digest of each value that it was opened with."""

from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import msgspec
from django import forms

SEEN = "form_seen"


class Conflict(NamedTuple):
    label: str
    theirs: str
    yours: str | None  # None where this admin left the field alone


def digests_of(form: forms.BaseForm) -> dict[str, str]:
    return {field.name: _digest(field.initial) for field in form.visible_fields() if field.name in form.initial}


def as_seen(form: forms.BaseForm) -> str:
    return urlencode(digests_of(form))


def take_in_changes(posted: forms.BaseForm, fresh: forms.BaseForm) -> list[Conflict]:
    """The fields that changed since the form was opened. `posted` then shows their values as `fresh` has them."""
    seen, conflicts = dict(parse_qsl(posted.data.get(SEEN, ""))), []
    for name, digest in digests_of(fresh).items():
        if seen.get(name, digest) == digest:
            continue
        field = posted[name]
        given = posted.cleaned_data.get(name, field.data)
        untouched = _digest(given) in (seen[name], digest)
        conflicts.append(
            Conflict(str(field.label), _in_words(field, field.initial), None if untouched else _in_words(field, given))
        )
        field.form = fresh  # from which a field takes the value that it renders
    return conflicts


def _digest(value: Any) -> str:
    return sha256(msgspec.json.encode(value, enc_hook=str, order="deterministic")).hexdigest()[:12]


def _in_words(field: forms.BoundField, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return " ".join(_in_words(field, each) for each in value.values())
    if isinstance(value, list | tuple):
        return "; ".join(_in_words(field, each) for each in value) or "nothing"
    labels = {str(choice): label for choice, label in getattr(field.field, "choices", ())}
    return "nothing" if value in (None, "") else str(labels.get(str(value), value))
