"""The mail server, from SENTRYDESK_SMTP_URL."""

from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.validators import EmailValidator

PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
TIMEOUT_SECONDS = 15


def smtp_settings(url: str, sender: str) -> dict[str, Any]:
    """The arguments of Django's SMTP backend. None are given where there is no URL."""
    if not url:
        return {}
    try:
        address = urlsplit(url)
        port = address.port or PORTS[address.scheme]
    except (KeyError, ValueError):
        port = 0
    if not port or address.scheme not in PORTS or not address.hostname:
        raise ImproperlyConfigured("SENTRYDESK_SMTP_URL must look like smtp+tls://user:password@mail.example.com:587")
    if address.password and address.scheme == "smtp" and address.hostname not in ("127.0.0.1", "::1", "localhost"):
        raise ImproperlyConfigured("SENTRYDESK_SMTP_URL would send its password in the clear. Use smtp+tls or smtps.")
    try:
        EmailValidator(message="")(sender)
    except ValidationError:
        raise ImproperlyConfigured("With SENTRYDESK_SMTP_URL, set SENTRYDESK_EMAIL_FROM to an email address.") from None
    return {
        "host": address.hostname,
        "port": port,
        "username": unquote(address.username or ""),
        "password": unquote(address.password or ""),
        "use_tls": address.scheme == "smtp+tls",
        "use_ssl": address.scheme == "smtps",
        "timeout": TIMEOUT_SECONDS,
    }
