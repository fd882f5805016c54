"""Settings. Everything that an operator may change comes from the environment."""

import os
import sys
import warnings
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from sentry_site.db.url import database_settings
from sentry_site.home import home, secret
from sentry_site.llm_settings import read_endpoints
from sentry_site.runtime.sockets import local_database_url, local_redis_url
from sentry_site.smtp_settings import smtp_settings

django_stubs_ext.monkeypatch()
env = environ.Env()

BASE_DIR = Path(__file__).resolve().parent.parent
SENTRYDESK_HOME = home()

DEBUG = False
SECRET_KEY = secret("secret_key")
CHECKPOINT_KEY = secret("checkpoint_key")
ALLOWED_HOSTS = env.list("SENTRYDESK_ALLOWED_HOSTS", default=["127.0.0.1", "localhost"])

# Behind a TLS proxy: the address at which users reach it.
if PUBLIC_URL := env.str("SENTRYDESK_PUBLIC_URL", default="").rstrip("/"):
    address = urlsplit(PUBLIC_URL)
    if address.scheme != "https" or not address.hostname or address.path:
        raise ImproperlyConfigured("SENTRYDESK_PUBLIC_URL must look like https://sentrydesk.example.com")
    ALLOWED_HOSTS.append(address.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = address.netloc
    SECURE_REDIRECT_EXEMPT = [r"^health$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

PROJECT_APPS = ["sentry_site", "cases", "agents", "review", "sar", "evaluation"]
INSTALLED_APPS = [
    *PROJECT_APPS,
    "sentry_site.admin_site.apps.ComplianceAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "channels",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "pgtrigger",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.common.CommonMiddleware",
    "cases.api.middleware.answer_calls",  # which go no further down
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "sentry_site.presentation.line_breaks.TypedLineBreaks",
    "sentry_site.accounts.sessions.SessionGuard",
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
                "sentry_site.presentation.navigation.navigation",
            ],
            "builtins": ["sentry_site.presentation.filters", "django.contrib.humanize.templatetags.humanize"],
        },
    },
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True
# Django says this of every static file under ASGI. They are small, so reading one whole does no harm.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
# The policy form posts a field for every cell of its tables.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000

# Signing in

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {
        "NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator",
        "OPTIONS": {"user_attributes": ["username", "name", "email"]},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
    {"NAME": "sentry_site.accounts.passwords.NewPasswordValidator"},
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_ADAPTER = "sentry_site.accounts.adapters.AccountAdapter"
ACCOUNT_FORMS = {"login": "sentry_site.accounts.forms.SignInForm"}
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = False
# Rate limits count by the client's address, which a proxy passes on in X-Forwarded-For.
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("SENTRYDESK_PROXY_COUNT", default=1 if PUBLIC_URL else 0)

# Only a user's own activity saves a session, so its age is the idle limit.
SESSION_COOKIE_AGE = 60 * env.int("SENTRYDESK_IDLE_MINUTES", default=30)
SESSION_EXPIRE_AT_BROWSER_CLOSE = True

REQUIRE_MFA = env.bool("SENTRYDESK_REQUIRE_MFA", default=False)
MFA_ADAPTER = "sentry_site.accounts.adapters.MfaAdapter"
MFA_TOTP_ISSUER = "SentryDesk"
MFA_TOTP_TOLERANCE = 1
MFA_RECOVERY_CODES_SHOW_ONCE = True

SOCIALACCOUNT_ADAPTER = "cases.accounts.single_sign_on.SingleSignOnAdapter"
# The policy below lets a form post to this site alone, and browsers apply that to the redirect to the provider.
SOCIALACCOUNT_LOGIN_ON_GET = True
SOCIALACCOUNT_PROVIDERS = {}
if issuer := env.str("SENTRYDESK_OIDC_ISSUER", default="").rstrip("/"):
    # An ID token is trusted because it came straight from the provider, which only TLS can show.
    if urlsplit(issuer).scheme != "https" and urlsplit(issuer).hostname not in ("127.0.0.1", "localhost"):
        raise ImproperlyConfigured("SENTRYDESK_OIDC_ISSUER must start with https://")
    provider = {
        "provider_id": "sso",
        "name": env.str("SENTRYDESK_OIDC_NAME", default="single sign-on"),
        "client_id": env.str("SENTRYDESK_OIDC_CLIENT_ID"),
        "secret": env.str("SENTRYDESK_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": issuer, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {"APPS": [provider]}
# For a provider that owns its users' addresses but sends no email_verified claim.
OIDC_TRUST_EMAIL = env.bool("SENTRYDESK_OIDC_TRUST_EMAIL", default=False)

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **dict.fromkeys(("default-src", "base-uri", "frame-ancestors"), ("'none'",)),
        **dict.fromkeys(("script-src", "style-src", "font-src", "connect-src", "form-action"), ("'self'",)),
        "img-src": ("'self'", "data:"),
    }
}

# The API

API_CALLS_A_MINUTE = env.int("SENTRYDESK_API_CALLS_A_MINUTE", default=60_000)
REST_FRAMEWORK = {
    "DEFAULT_PARSER_CLASSES": ["cases.api.json.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["cases.api.json.JsonRenderer"],
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "cases.api.errors.handle_exception",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "SentryDesk",
    "DESCRIPTION": "Submit alerts, and read their cases, verdicts and traces.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

# The private networks that webhooks may be sent to, as in 10.20.0.0/16.
WEBHOOK_NETWORKS = [ip_network(each.strip()) for each in env.list("SENTRYDESK_WEBHOOK_NETWORKS", default=[])]

# Notices by email

EMAIL_FROM = env.str("SENTRYDESK_EMAIL_FROM", default="")
SMTP = smtp_settings(env.str("SENTRYDESK_SMTP_URL", default=""), EMAIL_FROM)

# Storage

DATABASE_URL = env.str("DATABASE_URL", default="") or local_database_url(SENTRYDESK_HOME)
DATABASES: dict[str, dict[str, Any]] = {
    "default": database_settings(DATABASE_URL) | {"CONN_HEALTH_CHECKS": True, "CONN_MAX_AGE": None}
}
if pool_size := env.int("SENTRYDESK_POOL_SIZE", default=0):
    # A short reconnect_timeout hands the retrying to new requests, instead of backing off for minutes.
    pool = {"min_size": 1, "max_size": pool_size, "timeout": 4, "reconnect_timeout": 1}
    DATABASES["default"]["OPTIONS"]["pool"] = pool
    DATABASES["default"]["CONN_MAX_AGE"] = 0
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
AUTH_USER_MODEL = "sentry_site.User"

REDIS_URL = env.str("REDIS_URL", default="") or local_redis_url(SENTRYDESK_HOME)
CACHES = {"default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}}
CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}},
}

# Celery. PostgreSQL holds the work, so a task is only a wake-up and may be lost or repeated.

CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://")
if REDIS_URL.startswith("rediss://"):
    # Celery would otherwise accept any certificate.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}
CELERY_BROKER_TRANSPORT_OPTIONS = {
    # A request never waits for a lost broker, while a worker waits for as long as it takes.
    "max_retries": 0,
    "socket_connect_timeout": 2,
    "socket_timeout": 10,
    # A task whose acknowledgement fails would keep its place for ever. The sweep makes up for a lost one.
    "ack_emulation": False,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_DB_REUSE_MAX = 100_000
CELERY_TASK_DEFAULT_QUEUE = "slow"
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "cases.sweep", "schedule": 2.0, "options": {"queue": "quick", "expires": 10}},
    "trace-outcomes": {"task": "cases.trace_outcomes", "schedule": 10.0, "options": {"expires": 10}},
    "compact-tallies": {"task": "review.compact_tallies", "schedule": 10.0, "options": {"expires": 10}},
    "index-for-search": {"task": "review.index_for_search", "schedule": 10.0, "options": {"expires": 10}},
    "remind": {"task": "review.remind", "schedule": 30.0, "options": {"expires": 30}},
    "learning": {"task": "agents.schedule_learning", "schedule": 30.0, "options": {"expires": 30}},
    "checkpoint": {"task": "cases.checkpoint", "schedule": 10.0, "options": {"expires": 10}},
}

WAKE_WORKERS = True

# A JSON object: each list's name, with the URL of its file or the URLs of its files.
WATCHLIST_URLS: dict[str, str | list[str]] = env.json("SENTRYDESK_WATCHLIST_URLS", default={})
WATCHLIST_REFRESH_HOURS = env.float("SENTRYDESK_WATCHLIST_REFRESH_HOURS", default=6.0)
WATCHLIST_STALE_DAYS = env.float("SENTRYDESK_WATCHLIST_STALE_DAYS", default=30.0)
if WATCHLIST_URLS:
    CELERY_BEAT_SCHEDULE["watchlists"] = {"task": "cases.watchlists", "schedule": 10.0, "options": {"expires": 10}}

IMPORT_LIMIT = env.int("SENTRYDESK_IMPORT_LIMIT_MB", default=2048) << 20
UPLOAD_LIMIT = env.int("SENTRYDESK_UPLOAD_LIMIT_MB", default=200) << 20

LANGUAGE_MODEL, EMBEDDING_MODEL = read_endpoints(env)
if EMBEDDING_MODEL:
    CELERY_BEAT_SCHEDULE["embed-excerpts"] = {"task": "sar.embed_excerpts", "schedule": 5.0, "options": {"expires": 5}}

# Processes

CORES = len(os.sched_getaffinity(0))
WEB_PROCESSES = env.int("SENTRYDESK_WEB_PROCESSES", default=min(CORES, 2))
QUICK_PROCESSES = env.int("SENTRYDESK_QUICK_PROCESSES", default=min(CORES, 4))
SLOW_THREADS = env.int("SENTRYDESK_SLOW_THREADS", default=8)
if LANGUAGE_MODEL:
    # The model's jobs each have a limit (`at_once`), and these threads make up for all that they can hold.
    SLOW_THREADS += 2 * LANGUAGE_MODEL.cases_at_once + 1

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "private": {
            "()": "sentry_site.observability.logs.PrivateFormatter",
            "as_json": env.str("SENTRYDESK_LOG_FORMAT", default="text" if sys.stderr.isatty() else "json") == "json",
            "detailed": env.bool("SENTRYDESK_LOG_DETAIL", default=False),
        },
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "private"},
        "count": {"class": "sentry_site.observability.errors.CountingHandler", "level": "ERROR"},
    },
    "root": {"handlers": ["stderr", "count"], "level": env.str("SENTRYDESK_LOG_LEVEL", default="WARNING")},
    "loggers": {
        "django": {"level": "NOTSET"},
        "django.request": {"level": "ERROR"},
        "multiprocessing": {"handlers": ["stderr"]},
    },
}

# The institution's time zone: times that name no zone are read in it, and pages show it.
TIME_ZONE = env.str("SENTRYDESK_TIME_ZONE", default="UTC")
USE_TZ = True
USE_I18N = False
