"""Verifies an audit trail: python verify_trail.py TRAIL.json PUBLIC_KEY

Get the public key from the institution, not from the file. The script needs only `pip install cryptography`.
To check by other means, where JSON is UTF-8 with no spaces, keys sorted, and only what must be escaped:

1. Each event's `hash` is the SHA-256 of three parts: the hash of the event before, as bytes (nothing for the first);
   the JSON array [case, sequence, kind, version, actor, at]; and `payload` in UTF-8.
2. The last event's hash is `head`.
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


def check_chain(trail: dict[str, Any]) -> None:
    previous = b""
    for event in trail["events"]:
        header = [trail["case"], *(event[name] for name in ("sequence", "kind", "version", "actor", "at"))]
        previous = sha256(previous + compact(header) + event["payload"].encode()).digest()
        if previous.hex() != event["hash"]:
            raise TrailError(f"Event {event['sequence']} was changed, or does not follow the one before it.")
    if previous.hex() != trail["head"]:
        raise TrailError("Events are missing from the end.")


def verify(trail: dict[str, Any], public_key: str) -> None:
    check_chain(trail)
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
    print(f"Verified {len(exported['events'])} events of case {exported['case']}, as of {exported['exported_at']}.")
