"""Full card numbers never reach the ledger. Each becomes a token, the same wherever the number appears."""

import re

from django.conf import settings
from django.utils.crypto import salted_hmac
from stdnum import luhn

# Most texts have no such run, which is far quicker to see.
RUN_OF_DIGITS = re.compile("[2-6][0-9][0-9][0-9][-0-9 ]{10}")
# The look-behinds spare IBANs: those whose digits are as many as a card's, and those printed in groups.
CANDIDATE = re.compile(
    r"""(?<!\d) (?<!BE|CH|DK|FI|FO|GL|HR|LI|MK|SI) (?<![A-Z]{2}\d\d[ ])
    (?: (?:2[2-7]|35|[456]\d)\d\d ([ -]?) \d{4} \1 \d{4} \1 \d{4} (?:\d{3})?
      | 3[47]\d\d [ -]? \d{6} [ -]? \d{5}
      | 3[068]\d\d [ -]? \d{6} [ -]? \d{4}
    ) (?!\d)""",
    re.ASCII | re.VERBOSE,
)


def mask_cards(text: str) -> str:
    return CANDIDATE.sub(_token, text) if RUN_OF_DIGITS.search(text) else text


def _token(match: re.Match[str]) -> str:
    digits = re.sub("[ -]", "", match[0])
    if not luhn.is_valid(digits):
        return match[0]
    # Card numbers are few enough to try them all, so the hash needs a key that lives outside the database.
    # The checkpoint key is the one that every machine shares and that is never rotated.
    digest = salted_hmac("card number", digits, secret=settings.CHECKPOINT_KEY, algorithm="sha256").hexdigest()
    return f"card-{digits[-4:]}-{digest[:12]}"
