# Put POSTGRES_PASSWORD and any SENTRYDESK_ settings in .env, and run `docker compose up --detach`.
# `docker compose logs setup` then shows the first sign-ins.
name: sentrydesk

x-sentrydesk: &sentrydesk
  build: .
  init: true
  environment:
    DATABASE_URL: postgresql://sentrydesk@postgres/sentrydesk
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a database password}
    REDIS_URL: redis://valkey:6379/0
  env_file:
    - path: .env
      required: false
  volumes:
    - home:/var/lib/sentrydesk

x-after-setup: &after-setup
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    setup:
      condition: service_completed_successfully

services:
  setup:
    <<: *sentrydesk
    command: [setup]
    depends_on:
      postgres:
        condition: service_healthy
      valkey:
        condition: service_started

  web:
    <<: [*sentrydesk, *after-setup]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
      start_period: 60s

  worker:
    <<: [*sentrydesk, *after-setup]
    command: [worker]

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    command: [postgres, --shared_buffers=256MB, --work_mem=16MB, --log_min_error_statement=panic, --log_error_verbosity=terse]
    environment:
      POSTGRES_USER: sentrydesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a database password}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sentrydesk]
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --save, "", --maxmemory, 128mb, --maxmemory-policy, allkeys-lru]

volumes:
  home:
  postgres:
