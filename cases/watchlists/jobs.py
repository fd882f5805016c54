"""Refreshing lists from the URLs that the operator has set."""

import asyncio
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from cases import jobs
from cases.importing.problems import ImportRefused
from cases.log.writing import record
from cases.models import Job, WatchlistCheck
from cases.watchlists.events import WATCHLIST_STREAM, RefreshFailed
from cases.watchlists.loading import load_watchlist
from sentry_site.db import sql

REFRESH = "refresh_watchlist"
ACTOR = "system:watchlists"
SCHEDULING_LOCK = 7_141
RETRY_AFTER = timedelta(minutes=15)
SILENCE_SECONDS, DOWNLOAD_SECONDS = 30.0, 600.0


@transaction.atomic
def schedule_refreshes() -> None:
    sql.lock(SCHEDULING_LOCK)
    waiting = set(Job.objects.filter(kind=REFRESH).values_list("argument", flat=True))
    checks = WatchlistCheck.objects.in_bulk()
    jobs.enqueue(
        REFRESH, [name for name in settings.WATCHLIST_URLS if name not in waiting and _is_due(checks.get(name))]
    )


def _is_due(check: WatchlistCheck | None) -> bool:
    if check is None or check.tried_at is None:
        return True
    period = timedelta(hours=settings.WATCHLIST_REFRESH_HOURS)
    return timezone.now() - check.tried_at >= (min(period, RETRY_AFTER) if check.problem else period)


def _give_up(claimed: list[jobs.Claimed]) -> None:
    for job in claimed:
        _note_attempt(job.argument, "the refresh kept stopping with an error, which is in the server's log")


@jobs.handles(REFRESH, give_up=_give_up, atomic=False, at_once=2)
def _refresh(claimed: list[jobs.Claimed]) -> None:
    for job in claimed:
        if job.argument in settings.WATCHLIST_URLS:
            refresh_watchlist(job.argument)


def refresh_watchlist(name: str) -> None:
    """Whatever goes wrong, the last edition stays in force."""
    given = settings.WATCHLIST_URLS[name]
    try:
        with TemporaryDirectory() as folder:
            urls = [given] if isinstance(given, str) else given
            paths = [asyncio.run(_download(url, Path(folder, str(number)))) for number, url in enumerate(urls)]
            load_watchlist(paths, actor=ACTOR, name=name, unattended=True)
    except ImportRefused as error:
        _note_attempt(name, str(error))
    else:
        _note_attempt(name, "")


async def _download(address: str, folder: Path) -> Path:
    """A URL may hold a token, so no message repeats it."""
    folder.mkdir()
    try:
        async with (
            asyncio.timeout(DOWNLOAD_SECONDS),
            httpx2.AsyncClient(timeout=SILENCE_SECONDS, follow_redirects=True) as client,
            client.stream("GET", address) as response,
        ):
            if response.status_code != httpx2.codes.OK:
                raise ImportRefused(f"the server answered {response.status_code}")
            path = folder / (Path(httpx2.URL(address).path).name or "list")
            with path.open("wb") as file:
                async for piece in response.aiter_bytes():
                    file.write(piece)
                    if file.tell() > settings.IMPORT_LIMIT:
                        raise ImportRefused("the file is larger than SENTRYDESK_IMPORT_LIMIT_MB")
    except (TimeoutError, httpx2.TimeoutException):
        raise ImportRefused("the server did not answer in time") from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ImportRefused(f"the download failed or was cut short ({type(error).__name__})") from None
    return path


@transaction.atomic
def _note_attempt(name: str, problem: str) -> None:
    check, _ = WatchlistCheck.objects.get_or_create(watchlist=name)
    if problem and problem != check.problem:
        record(WATCHLIST_STREAM, RefreshFailed(watchlist=name, problem=problem), actor=ACTOR)
    WatchlistCheck.objects.filter(watchlist=name).update(tried_at=timezone.now(), problem=problem)
