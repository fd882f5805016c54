"""The monitoring model's inputs in plain words."""

from agents.learning.signal_words import figure
from agents.learning.traffic.features import MEMORY_DAYS, WINDOW_DAYS

_WAYS = {"in": ("received", "from"), "out": ("made", "to")}
_KINDS = {
    "all": "payments {done}",
    "cash": "cash payments {done}",
    "transfers": "transfers {done}",
    "new": "transfers {way} new parties",
    "abroad": "transfers {way} other countries",
}
_YES_OR_NO = {
    "cash": "being cash",
    "card": "being a card payment",
    "abroad": "crossing a border",
    "whole_amount": "being a whole amount",
    "round_amount": "being a round amount",
}


def _party_words(role: str) -> dict[str, str]:
    words = {
        "known_days": f"days of the {role}'s history, of the last {MEMORY_DAYS}",
        "pair_days": f"days since the {role} last dealt with the other party",
    }
    for side, (done, way) in _WAYS.items():
        words[f"to_usual_{side}"] = f"the amount as a multiple of the average payment that the {role} {done}"
        words[f"new_share_{side}"] = f"the share of the {role}'s transfers {way} others that were with new parties"
        for kind, template in _KINDS.items():
            what = f"the {role}'s {template.format(done=done, way=way)}"
            words[f"last_{kind}_{side}_days"] = f"days since the last of {what}"
            words[f"to_last_{kind}_{side}"] = f"the amount as a multiple of the last of {what}"
            for days in WINDOW_DAYS:
                words[f"{kind}_{side}_count_{days}"] = f"the number of {what} in {days} days"
                words[f"{kind}_{side}_sum_{days}"] = f"the dollars' worth of {what} in {days} days"
    words |= {
        f"share_out_{days}": f"the share of the {role}'s turnover that went out in {days} days" for days in WINDOW_DAYS
    }
    return {f"{role}_{name}": text for name, text in words.items()}


WORDS = {"size": "the amount, in dollars' worth"} | _YES_OR_NO | _party_words("payer") | _party_words("payee")


def in_words(name: str, value: float) -> str:
    if name in _YES_OR_NO:
        return WORDS[name] if value else f"not {WORDS[name]}"
    return f"{WORDS[name]} ({figure(value)})"
