# A server for a whole lab. Put EXPLANT_URL and POSTGRES_PASSWORD in a file called .env; docs/server.md has the steps.
name: explant

x-explant: &explant
  build: .
  init: true
  restart: unless-stopped
  environment:
    EXPLANT_URL: ${EXPLANT_URL:?Set EXPLANT_URL to the address that users will open}
    EXPLANT_DATABASE_URL: postgresql://explant@db/explant
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    # The lab's time zone: TZ from .env, such as Europe/Lisbon, or else this machine's.
    TZ: ${TZ:-/etc/host-localtime}
  volumes:
    - /etc/localtime:/etc/host-localtime:ro
  depends_on:
    db:
      condition: service_healthy

services:
  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: explant
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, explant]
      interval: 5s
      retries: 12

  web:
    <<: *explant
    command: [explant, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports:
      # Loopback, for an HTTPS proxy on the same machine.
      - ${EXPLANT_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      interval: 15s
      start_period: 30s

  worker:
    <<: *explant
    command: [explant, worker]
    healthcheck:
      test: [CMD, explant, worker, --check]
      interval: 60s
      start_period: 30s

volumes:
  database:
