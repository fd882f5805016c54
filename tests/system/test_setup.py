"""Starting and stopping the local services."""

import stat
from pathlib import Path

import psycopg

from sentry_site.runtime.sockets import socket_folder
from tests.plugins.installation import Installation, wait_for
from tests.system.processes import kill, parent_of

HOLD = ("shell", "-v0", "-c", "import time; print('holding'); time.sleep(300)")


def holding(command):
    wait_for(lambda: "holding" in command.output() or command.process.poll() is not None)
    assert command.process.poll() is None, command.output()


def query(installation, statement):
    with psycopg.connect(installation.urls()["DATABASE_URL"], autocommit=True) as database:
        cursor = database.execute(statement)
        return cursor.fetchone() if cursor.description else None


def test_services_outlive_their_starter_survive_a_hard_kill_and_stop_with_the_last_command(tmp_path):
    closed = tmp_path / "closed"
    closed.mkdir(mode=0o700)
    installation = Installation(closed / ("long and spaced " * 12))
    with installation.serving(*HOLD) as first, installation.serving(*HOLD) as second:
        holding(first)
        holding(second)
        first.process.terminate()
        first.process.wait()
        query(installation, "CREATE TABLE kept AS SELECT 42")
        assert query(installation, "SHOW listen_addresses") == ("",)
        assert (
            query(installation, "SELECT current_setting('fsync'), current_setting('synchronous_commit')") == ("on",) * 2
        )

        services = [installation.pid("postgres"), installation.pid("valkey")]
        kill(*map(parent_of, services), *services)
        second.process.kill()

    with installation.serving(*HOLD) as third:
        holding(third)
        assert query(installation, "TABLE kept") == (42,)
        postgres = installation.pid("postgres")
    assert not Path(f"/proc/{postgres}").exists()
    assert not socket_folder(installation.home, "postgres").exists()
    assert stat.S_IMODE(closed.stat().st_mode) == 0o700


def test_failed_download_is_named_and_commands_without_services_still_work(tmp_path):
    variables = {"SENTRYDESK_CACHE": str(tmp_path / "cache"), "SENTRYDESK_CONDA_CHANNEL": tmp_path.as_uri()}
    installation = Installation(tmp_path / "home", variables)
    failed = installation.run("verify_log", check=False)
    assert failed.returncode == 1
    assert "Could not download PostgreSQL" in failed.stderr
    assert "Traceback" not in failed.stderr

    installation.variables["SENTRYDESK_PUBLIC_URL"] = "https://sentrydesk.example.com"
    assert "no issues" in installation.run("check", "--deploy", "--fail-level=WARNING").stdout
