"""Verifies an audit trail: python verify_trail.py TRAIL.json PUBLIC_KEY

Get the public key from the institution, not from the file. The script needs only `pip install cryptography`.
To check by other means, where JSON is UTF-8 with no spaces, keys sorted, and only what must be escaped:

1. Each event's `hash` is the SHA-256 of three parts: the hash of the event before, as bytes (nothing for the first);
   the JSON array [`case` or `investigation`, sequence, kind, version, actor, at]; and `payload` in UTF-8.
2. The last event's hash is `head`. Both rules also hold for each of the trails in an investigation's `included`.
3. `signature` is the Ed25519 signature of "SentryDesk audit trail", a line feed, and the JSON of the whole file
   without `signature` and `public_key`.
"""

import json
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


class TrailError(ValueError):
    pass


def compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), sort_keys=True, ensure_ascii=False).encode()


def signed_bytes(trail: dict[str, Any]) -> bytes:
    signed = {name: value for name, value in trail.items() if name not in ("signature", "public_key")}
    return b"SentryDesk audit trail\n" + compact(signed)


def subject_of(chain: dict[str, Any]) -> tuple[str, str]:
    kind = "case" if "case" in chain else "investigation"
    return kind, chain[kind]


def chains_of(trail: dict[str, Any]) -> list[dict[str, Any]]:
    return [trail, *trail.get("included", [])]


def check_chains(trail: dict[str, Any]) -> None:
    for chain in chains_of(trail):
        previous, (kind, stream) = b"", subject_of(chain)
        for event in chain["events"]:
            header = [stream, *(event[name] for name in ("sequence", "kind", "version", "actor", "at"))]
            previous = sha256(previous + compact(header) + event["payload"].encode()).digest()
            if previous.hex() != event["hash"]:
                changed = f"Event {event['sequence']} was changed, or does not follow the one before it"
                raise TrailError(f"{changed}, in {kind} {stream}.")
        if previous.hex() != chain["head"]:
            raise TrailError(f"Events are missing from the end of {kind} {stream}.")


def verify(trail: dict[str, Any], public_key: str) -> None:
    check_chains(trail)
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
    try:
        key.verify(bytes.fromhex(trail["signature"]), signed_bytes(trail))
    except InvalidSignature:
        raise TrailError("The file was changed after it was signed, or was signed with another key.") from None


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        exported = json.loads(Path(sys.argv[1]).read_bytes())
        verify(exported, sys.argv[2])
    except (OSError, KeyError, TypeError, ValueError) as error:
        sys.exit(f"NOT VERIFIED: {error}")
    count = sum(len(chain["events"]) for chain in chains_of(exported))
    print(f"Verified {count} events of {' '.join(subject_of(exported))}, as of {exported['exported_at']}.")
