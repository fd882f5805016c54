from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from django.utils import timezone

from agents.screening.alerts import screener_now
from cases import jobs
from cases.models import Job, WatchlistCheck
from cases.watchlists import jobs as refreshing
from cases.watchlists.freshness import list_states

pytestmark = pytest.mark.django_db

LIST = ("name\n" + "".join(f"Quillon Holding {number}\n" for number in range(100, 200))).encode()


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        mood, done = self.server.mood, self.server.done
        if mood == "hangs":
            done.wait()
            return
        self.send_response(503 if mood == "fails" else 200)
        if mood == "breaks off":
            self.send_header("Content-Length", len(LIST))
        self.end_headers()
        bodies = {"works": LIST, "sends a page": b"<html>Down for maintenance</html>"}
        self.wfile.write(bodies.get(mood, LIST[: len(LIST) * 6 // 10]))
        while mood == "trickles" and not done.wait(0.05):
            self.wfile.write(b"\n")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def publisher(settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.mood, server.done, server.handle_error = "works", Event(), lambda *arguments: None
        Thread(target=server.serve_forever, args=[0.01]).start()
        settings.WATCHLIST_URLS = {"Exits": f"http://127.0.0.1:{server.server_port}/exits.csv?token=secret"}
        yield server
        server.done.set()
        server.shutdown()


def test_a_list_is_fetched_when_it_is_due_and_not_before(publisher):
    assert list_states()[0].is_stale
    refreshing.schedule_refreshes()
    refreshing.schedule_refreshes()
    assert Job.objects.filter(kind=refreshing.REFRESH).count() == 1
    jobs.run_due_jobs(refreshing.REFRESH)
    assert screener_now().name("Quillon Holding 150")
    assert not list_states()[0].is_stale
    refreshing.schedule_refreshes()
    assert not Job.objects.filter(kind=refreshing.REFRESH).exists()


@pytest.mark.parametrize(
    ("mood", "problem"),
    [
        ("fails", "answered 503"),
        ("hangs", "did not answer in time"),
        ("trickles", "did not answer in time"),
        ("breaks off", "cut short"),
        ("sends half", "would remove"),
        ("sends a page", "a web page"),
    ],
)
def test_a_failed_refresh_keeps_the_last_edition_and_shows(publisher, mood, problem, client, reviewer, monkeypatch):
    refreshing.refresh_watchlist("Exits")
    publisher.mood = mood
    with monkeypatch.context() as patch:
        if "in time" in problem:
            patch.setattr(refreshing, "DOWNLOAD_SECONDS", 0.3)
        refreshing.refresh_watchlist("Exits")
    [state] = list_states()
    assert state.edition.entries == 100
    client.force_login(reviewer)
    page = client.get("/imports/watchlists").text
    assert problem in page
    assert "secret" not in page
    publisher.mood = "works"
    refreshing.refresh_watchlist("Exits")
    assert not list_states()[0].problem


def test_a_list_that_nobody_has_loaded_for_a_month_shows_as_stale(publish, client, reviewer):
    publish()
    WatchlistCheck.objects.update(current_at=timezone.now() - timedelta(days=31))
    client.force_login(reviewer)
    assert "is stale" in client.get("/dashboard").text
    assert client.get("/health").json()["stale_watchlists"] == 1
    publish()
    assert "is stale" not in client.get("/dashboard").text
