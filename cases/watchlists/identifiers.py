"""Crypto addresses, BICs, account and document numbers: those that an entry gives, and those that a text holds."""

import re
from collections.abc import Iterator

from cases.watchlists.evidence import Entry

# Shorter numbers meet by chance. Unless its field or a label says what it is, a number has to be longer still.
LEAST_CHARACTERS, LEAST_UNLABELLED, LEAST_UNLABELLED_DIGITS = 6, 8, 12
BIC_LETTERS, BRANCH_LETTERS = 8, 3

_LABELS = (
    r"passport|cedula|national\b|\bid\b|\bssn\b|\bein\b|\btin\b|\btax\b|registr|licen[cs]e|\bimo\b|\bmmsi\b|\biban\b|"
    r"\b(?:nit|ruc|rif|rfc|curp|dni|vat|inn)\b|(?:[a-z]\.){3,}|fiscal|identifica|company number|account|"
    r"currency address"
)
_LABELLED = re.compile(_LABELS, re.IGNORECASE)
_BIC = re.compile(r"(?i:swift|\bbic)\b[^;|]*?\b([A-Z]{4} ?[A-Z]{2} ?[A-Z0-9]{2})(?:[A-Z0-9]{3})?\b(?<!SWIFT)")
_BARE_BIC = re.compile(r"[A-Z]{6}[A-Z0-9]{2}(?:[A-Z0-9]{3})?")
_DATES_AND_PLACES = re.compile(r"\b(?:issued|expires|expired)\b.*|\([A-Za-z ,]*\)|\b\d{4}-\d\d-\d\d\b")
_NUMBER = re.compile(r"(?<![\w.])(?:(?!IMO|SSN|EIN|[A-Z]*ID )[A-Z]{1,2} )?[\w./-]*\d[\w./-]*(?: \d[\w./-]*)*", re.ASCII)
_TOKEN = re.compile(rf"[A-Za-z0-9.-]{{{LEAST_CHARACTERS},}}")
_SEPARATORS = re.compile(r"[^A-Za-z0-9]")
_DOCUMENT_WORDS = re.compile(
    r"\b(?:passport|cedula|ssn|(?:tax|national) id|imo|mmsi|nit|ruc|dni)(?![a-z])", re.IGNORECASE
)


def key_of(text: str) -> str:
    return _SEPARATORS.sub("", text).upper()


def identifiers_of(entry: Entry) -> dict[str, str]:
    """The list's own words for each, by key. OFAC's CSV files have them only among the remarks."""
    given = [part.strip() for part in (entry.identifiers or "").split("|") if part]
    remarks = [part.strip(" .") for part in (entry.remarks or "").split(";")]
    found = {key_of(bic): part for part in given + remarks for bic in _BIC.findall(part)}
    found |= {part[:BIC_LETTERS]: part for part in given if _BARE_BIC.fullmatch(part)}
    for part in given + [part for part in remarks if _LABELLED.search(part) and not part.startswith("Linked To")]:
        keys = (key_of(one).removeprefix("IMO") for one in _NUMBER.findall(_DATES_AND_PLACES.sub(";", part)))
        found |= {key: part for key in keys if len(key) >= LEAST_CHARACTERS and len(set(key)) > 2}
    return found


def keys_in(text: str) -> Iterator[str]:
    """The keys to look up for a name, a memo or an account's id."""
    for token in _TOKEN.findall(text):
        for key in [token.upper()] if token.isalnum() else map(key_of, [token, *token.split("-")]):
            yield key
            if len(key) == BIC_LETTERS + BRANCH_LETTERS and key[:6].isalpha():
                yield key[:BIC_LETTERS]
            elif key.startswith("IMO"):
                yield key.removeprefix("IMO")


def is_telling(key: str, text: str) -> bool:
    """Whether a listed key that a text holds is more than an invoice's number that happens to be the same."""
    least = LEAST_UNLABELLED_DIGITS if key.isdigit() else LEAST_UNLABELLED
    return len(key) >= least or _DOCUMENT_WORDS.search(text) is not None
