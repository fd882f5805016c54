"""Where the optional language and embedding models are, as the environment says."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from math import ceil
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

CALLS_IN_A_PANEL = 4
BASE_URL = re.compile(r"https?://([^/@\s]+@)?([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?([/?]\S*)?")


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    model: str
    key: str = field(default="", repr=False)
    seconds: float = 45
    retries: int = 2
    concurrency: int = 8
    reply_tokens: int = 2048
    tools: bool = True
    # US dollars for a million tokens. With no price, no cost is recorded.
    input_price: Decimal | None = None
    output_price: Decimal | None = None

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def cases_at_once(self) -> int:
        return ceil(self.concurrency / CALLS_IN_A_PANEL)

    def cost(self, input_tokens: int, output_tokens: int) -> Decimal | None:
        if self.input_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * (self.output_price or 0)) / 1_000_000


def configured(endpoint: Endpoint | None) -> Endpoint:
    """For work that only a configured model gives rise to. A worker may have been started without the settings."""
    if endpoint is None:
        raise ImproperlyConfigured("This process has no model configured, though another one has")
    return endpoint


def read_endpoints(env: Env) -> tuple[Endpoint | None, Endpoint | None]:
    """The language model and the embedding model. There is no default address, so nothing is sent unasked."""

    def text(name: str) -> str:
        return env.str(f"SENTRYDESK_{name}", default="").strip()

    def number(name: str, default: str, least: str) -> Decimal:
        try:
            if Decimal(least) <= (value := Decimal(text(name) or default)) <= 1_000_000:
                return value
        except ArithmeticError:
            pass
        raise ImproperlyConfigured(f"SENTRYDESK_{name} must be a number from {least} to 1000000")

    def price(name: str) -> Decimal | None:
        return number(name, "0", "0") if text(name) else None

    def checked(endpoint: Endpoint, prefix: str) -> Endpoint:
        if not BASE_URL.fullmatch(endpoint.url):
            raise ImproperlyConfigured(f"SENTRYDESK_{prefix}_BASE_URL must look like http://127.0.0.1:8080/v1")
        if not endpoint.model:
            raise ImproperlyConfigured(f"SENTRYDESK_{prefix}_BASE_URL is set, so SENTRYDESK_{prefix}_MODEL must be too")
        if not (endpoint.key.isascii() and endpoint.key.isprintable()):
            raise ImproperlyConfigured(f"SENTRYDESK_{prefix}_API_KEY holds a character that no key has")
        return endpoint

    chat = Endpoint(
        url=text("LLM_BASE_URL"),
        model=text("LLM_MODEL"),
        key=text("LLM_API_KEY"),
        seconds=float(number("LLM_TIMEOUT", str(Endpoint.seconds), "0.1")),
        retries=int(number("LLM_RETRIES", str(Endpoint.retries), "0")),
        concurrency=int(number("LLM_CONCURRENCY", str(Endpoint.concurrency), "1")),
        reply_tokens=int(number("LLM_REPLY_TOKENS", str(Endpoint.reply_tokens), "64")),
        tools=env.bool("SENTRYDESK_LLM_TOOLS", default=True) or not text("LLM_TOOLS"),
        input_price=price("LLM_INPUT_PRICE"),
        output_price=price("LLM_OUTPUT_PRICE"),
    )
    elsewhere = text("EMBEDDING_BASE_URL")
    embedding = replace(
        chat,
        url=elsewhere or chat.url,
        model=text("EMBEDDING_MODEL"),
        # One provider's key is never sent to another.
        key=text("EMBEDDING_API_KEY") or ("" if elsewhere not in ("", chat.url) else chat.key),
        input_price=price("EMBEDDING_PRICE"),
    )
    return (
        checked(chat, "LLM") if chat.url or chat.model else None,
        checked(embedding, "EMBEDDING") if elsewhere or embedding.model else None,
    )
