import socket
import zipfile

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from redis import Redis

from cases.operations import backups
from sentry_site.broker import redis
from sentry_site.celery import app
from sentry_site.cli import needs_services
from sentry_site.db.url import database_settings
from sentry_site.home import secret
from sentry_site.models import User
from sentry_site.runtime import SetupError, migrating, product
from sentry_site.runtime.scratch import default_database, scratch_database
from sentry_site.runtime.sockets import claim_socket_folder, socket_folder
from sentry_site.runtime.typesetting import load_weasyprint


def test_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match="already in use"):
        product.listen("127.0.0.1", taken.getsockname()[1])


def test_socket_folder_that_others_can_enter_is_refused(tmp_path):
    folder = socket_folder(tmp_path, "valkey")
    folder.mkdir()
    folder.chmod(0o777)
    try:
        with pytest.raises(SetupError, match="not a private folder"):
            claim_socket_folder(tmp_path, "valkey", owner=folder.stat().st_uid)
    finally:
        folder.rmdir()


@pytest.mark.parametrize("line", ["", "help", "check --deploy", "makemigrations --check", "up --help", "misspelt"])
def test_commands_that_need_no_services_start_none(line):
    assert not needs_services(line.split())
    assert needs_services(["verify_log"])


def test_database_url_is_read_as_psql_reads_it():
    found = database_settings("postgresql://desk:p%40ss@db.invalid:6432/cases?sslmode=verify-full")
    assert (found["PASSWORD"], found["HOST"], found["OPTIONS"]["sslmode"]) == ("p@ss", "db.invalid", "verify-full")
    with pytest.raises(ImproperlyConfigured) as refusal:
        database_settings("mysql://desk:hunter2@db.invalid/cases")
    assert "hunter2" not in str(refusal.value)


def test_a_role_that_may_not_migrate_is_told_what_it_needs(db, monkeypatch):
    refused = "SET LOCAL ROLE pg_monitor; CREATE EXTENSION file_fdw"
    monkeypatch.setattr(migrating, "call_command", lambda *_, **__: connection.cursor().execute(refused))
    with pytest.raises(SetupError, match=r"permission denied to create extension.*superuser"):
        migrating.migrate()


def test_setup_names_a_redis_url_that_does_not_work(monkeypatch, tmp_path):
    monkeypatch.setattr("sentry_site.management.commands.setup.redis", lambda: Redis.from_url(f"unix://{tmp_path}/no"))
    with pytest.raises(SetupError, match="Check REDIS_URL"):
        call_command("setup")


def test_scratch_database_is_fresh_wakes_nobody_and_is_dropped_even_after_an_error(reviewer):
    names = []

    def work_and_fail():
        with scratch_database():
            names.append(connection.settings_dict["NAME"])
            assert not User.objects.exists()
            User.objects.create_user("scratch")
            app.send_task("cases.sweep", queue="from-scratch")
            raise ZeroDivisionError

    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            work_and_fail()
    assert list(User.objects.all()) == [reviewer]
    assert not redis().exists("from-scratch")
    assert not connection.cursor().execute("SELECT FROM pg_database WHERE datname = ANY(%s)", [names]).rowcount


def test_restore_never_writes_over_data(db, tmp_path):
    with pytest.raises(SetupError, match="not empty"):
        backups.restore(tmp_path / "backup.zip")


@pytest.mark.parametrize("fault", ["cut", "foreign", "dump"])
def test_bad_backup_is_named_and_nothing_is_restored(db, tmp_path, fault):
    with zipfile.ZipFile(path := tmp_path / "backup.zip", "w") as archive:
        for name in ["other"] if fault == "foreign" else [*backups.SECRETS, backups.DUMP]:
            archive.writestr(name, "not a dump")
    if fault == "cut":
        path.write_bytes(path.read_bytes()[:-30])
    key = secret("checkpoint_key")
    with default_database(NAME="postgres"), pytest.raises(SetupError, match=r"not a whole|pg_restore failed"):
        backups.restore(path)
    assert secret("checkpoint_key") == key


def test_pdf_fonts_have_the_rupee_sign_and_accents(caplog):
    document = load_weasyprint().HTML(string='<p style="font-family: Ubuntu">₹ Zoë Őri <b>₹ ñ</b>').render()
    assert document.write_pdf().startswith(b"%PDF")
    assert {font.family for font in document.fonts.values()} == {"Ubuntu"}
    assert not [record for record in caplog.records if record.levelname in ("WARNING", "ERROR")]
