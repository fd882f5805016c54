"""For the secrets that must be read back, so that a copy of the database alone does not give them away."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet
from django.conf import settings
from django.utils.crypto import salted_hmac


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(token: str) -> str:
    return _cipher().decrypt(token).decode()


def _cipher() -> Fernet:
    # Not SECRET_KEY, which an operator may replace at the cost of everyone's session and nothing more.
    key = salted_hmac("stored secrets", "", secret=settings.CHECKPOINT_KEY, algorithm="sha256")
    return Fernet(urlsafe_b64encode(key.digest()))
