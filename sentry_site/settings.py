"""Settings. Everything that an operator may change comes from the environment."""

from pathlib import Path
from typing import Any

import django_stubs_ext
import environ

from sentry_site.home import home, secret

django_stubs_ext.monkeypatch()
env = environ.Env()

BASE_DIR = Path(__file__).resolve().parent.parent
SENTRYDESK_HOME = home()

DEBUG = False
SECRET_KEY = secret("secret_key")
CHECKPOINT_KEY = secret("checkpoint_key")
ALLOWED_HOSTS = env.list("SENTRYDESK_ALLOWED_HOSTS", default=["127.0.0.1", "localhost"])

INSTALLED_APPS = [
    "sentry_site",
    "cases",
    "agents",
    "review",
    "sar",
    "evaluation",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "channels",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "pgtrigger",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "sentry_site.urls"
ASGI_APPLICATION = "sentry_site.asgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True

# Storage

DATABASES: dict[str, dict[str, Any]] = {"default": env.db("DATABASE_URL", default="postgresql:///sentrydesk")}
DATABASES["default"].setdefault("OPTIONS", {}).update(
    # Evidence queries are short and run thousands of times: prepare them, and never compile them.
    prepare_threshold=5,
    options="-c jit=off -c random_page_cost=1.1",
)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", default="redis://127.0.0.1:6379/0")
CACHES = {"default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}}
CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}},
}

# Celery. PostgreSQL holds the work, so a task is only a wake-up and may be lost or repeated.

CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://")
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_DB_REUSE_MAX = 100_000
CELERY_TASK_DEFAULT_QUEUE = "slow"
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "cases.sweep", "schedule": 2.0, "options": {"queue": "quick", "expires": 10}},
    "checkpoint": {"task": "cases.checkpoint", "schedule": 60.0, "options": {"expires": 60}},
}

# The institution's time zone: times that name no zone are read in it, and pages show it.
TIME_ZONE = env.str("SENTRYDESK_TIME_ZONE", default="UTC")
USE_TZ = True
USE_I18N = False
