"""The two ways in over HTTP: an API key, and a signed-in browser."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

import msgspec
import requests
from django.conf import settings
from django.shortcuts import resolve_url

from evaluation.benchmark.measurements import BenchmarkError, seconds

Alert = dict[str, Any]

CLIENTS = 4
PATIENCE_SECONDS = 120


class Api:
    """On http.client, because the load generator shares its cores with the product and must cost little."""

    def __init__(self, port: int, key: str) -> None:
        self.port = port
        self.authorization = {"Authorization": f"Bearer {key}"}

    def call(self, path: str, body: object = None) -> Any:
        return self._calls([(path, body)])

    def _calls(self, calls: Sequence[tuple[str, object]]) -> Any:
        """Makes the calls over one connection, and returns the last answer."""
        answer, headers = None, self.authorization | {"Content-Type": "application/json"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)) as connection:
            for path, body in calls:
                method, content = ("GET", None) if body is None else ("POST", msgspec.json.encode(body))
                connection.request(method, path, content, headers)
                response = connection.getresponse()
                text = response.read()
                if response.status >= 300 or (body is not None and b'"error"' in text):
                    raise BenchmarkError(f"{method} {path} answered {response.status}: {text[:300]!r}")
                answer = msgspec.json.decode(text)
        return answer

    def decided(self) -> int:
        return self.call("/api/stats")["decided"]

    def decide_one(self, alert: Alert) -> str:
        """Submits the alert, waits until its verdict can be read, and returns the case's id."""
        case, deadline = self.call("/api/cases", alert)["id"], time.monotonic() + PATIENCE_SECONDS
        while self.call(f"/api/cases/{case}")["decision"] is None:
            if time.monotonic() > deadline:
                raise BenchmarkError(f"Case {case} had no verdict after {PATIENCE_SECONDS} seconds.")
            time.sleep(0.005)
        return case

    def decide_all(self, alerts: Sequence[Alert], batch: int = 200) -> None:
        """Submits the alerts from several clients at once, and waits until every one has a verdict."""
        calls: list[tuple[str, object]] = [
            ("/api/cases/batch", {"alerts": alerts[at : at + batch]}) if batch > 1 else ("/api/cases", alerts[at])
            for at in range(0, len(alerts), batch)
        ]
        done, progressed = self.decided(), time.monotonic()
        goal = done + len(alerts)
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(self._calls, (calls[client::CLIENTS] for client in range(CLIENTS))))
        while (now := self.decided()) < goal:
            if now > done:
                done, progressed = now, time.monotonic()
            elif time.monotonic() - progressed > PATIENCE_SECONDS:
                raise BenchmarkError(f"{goal - now:,} cases wait, and none was decided in {PATIENCE_SECONDS} seconds.")
            time.sleep(0.05)

    def monitor_all(self, rows: Sequence[dict[str, Any]], batch: int) -> None:
        """Sends the transactions in order, and waits until they are monitored and their alerts decided."""
        self._calls([("/api/transactions", rows[at : at + batch]) for at in range(0, len(rows), batch)])
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (stats := self.call("/api/stats"))["unmonitored"] or stats["pending"]:
            if time.monotonic() > deadline:
                raise BenchmarkError(f"{stats['unmonitored']:,} transactions waited for {PATIENCE_SECONDS} seconds.")
            time.sleep(0.05)


class Browser:
    def __init__(self, port: int, username: str, password: str) -> None:
        self.origin = f"http://127.0.0.1:{port}"
        self.session = requests.Session()
        self.session.trust_env = False
        sign_in = resolve_url(settings.LOGIN_URL)
        self.get(sign_in)
        self.post(sign_in, login=username, password=password)
        if settings.SESSION_COOKIE_NAME not in self.session.cookies:
            raise BenchmarkError(f"Could not sign in as {username}.")

    def serves(self, path: str, headers: dict[str, str]) -> bool:
        """Whether this is a page to GET. A server error is never just a no."""
        status = self._send("GET", path, headers=headers).status_code
        if status >= 500:
            raise BenchmarkError(f"GET {path} answered {status}.")
        return status == 200

    def get(self, path: str) -> requests.Response:
        if (response := self._send("GET", path)).status_code != 200:
            raise BenchmarkError(f"GET {path} answered {response.status_code}.")
        return response

    def times(self, path: str, repeats: int) -> list[float]:
        """In seconds, after one request that warms the page."""
        return [seconds(self.get, path) for _ in range(repeats + 1)][1:]

    def post(self, path: str, **form: object) -> str:
        """Sends a form, and returns where it leads, if anywhere."""
        form["csrfmiddlewaretoken"] = self.session.cookies[settings.CSRF_COOKIE_NAME]
        if not (response := self._send("POST", path, data=form)).ok:
            raise BenchmarkError(f"POST {path} answered {response.status_code}: {response.text[:300]!r}")
        return response.headers.get("Location", "")

    def _send(self, method: str, path: str, **more: Any) -> requests.Response:
        return self.session.request(method, self.origin + path, allow_redirects=False, timeout=PATIENCE_SECONDS, **more)
