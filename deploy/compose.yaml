# PROJECT=/path/to/project PREFECT_PASSWORD=name:password STORE_PASSWORD=... SECONDCHAIR_API_TOKEN=... \
#   docker compose -f deploy/compose.yaml up --build
#
# The services share the host's network and each binds 127.0.0.1, so nothing is published to other machines.
# The project's folder must belong to uid 1000. Keys go in its secondchair.env.
# Its config must have store_url_env = "SECONDCHAIR_STORE" under [rollout].
name: secondchair

x-service: &service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  network_mode: host
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  volumes:
    - ${PROJECT:?the project's folder}:/project

x-store: &store
  SECONDCHAIR_STORE: postgresql://secondchair:${STORE_PASSWORD:?letters and digits}@127.0.0.1:${STORE_PORT:-5432}/secondchair

x-keys: &keys
  - path: ${PROJECT}/secondchair.env
    required: false

services:
  postgres:
    image: postgres:18
    command: [postgres, -c, listen_addresses=127.0.0.1]
    network_mode: host
    restart: unless-stopped
    environment:
      POSTGRES_USER: secondchair
      POSTGRES_PASSWORD: ${STORE_PASSWORD:?letters and digits}
      POSTGRES_INITDB_ARGS: --auth-host=scram-sha-256  # or loopback would need no password
      PGPORT: ${STORE_PORT:-5432}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 5s
      retries: 24

  api:
    <<: *service
    command: [secondchair, api, --port, "${API_PORT:-8400}"]
    stop_grace_period: 5m
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      <<: *store
      SECONDCHAIR_API_TOKEN: ${SECONDCHAIR_API_TOKEN:?the token that callers send}
    env_file: *keys
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:${API_PORT:-8400}/healthz')"]
      interval: 10s
      start_period: 60s

  prefect:
    <<: *service
    command: [prefect, server, start, --host, 127.0.0.1, --port, "${PREFECT_PORT:-4200}"]
    environment:
      PREFECT_HOME: /home/secondchair
      PREFECT_SERVER_API_AUTH_STRING: ${PREFECT_PASSWORD:?name:password}
      PREFECT_SERVER_ANALYTICS_ENABLED: "false"
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: ""
    volumes:
      - prefect:/home/secondchair
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:${PREFECT_PORT:-4200}/api/health')"]
      interval: 5s
      retries: 24

  scheduler:
    <<: *service
    command: [secondchair, serve]
    depends_on:
      prefect:
        condition: service_healthy
      postgres:
        condition: service_healthy
    environment:
      <<: *store
      PREFECT_API_URL: http://127.0.0.1:${PREFECT_PORT:-4200}/api
      PREFECT_API_AUTH_STRING: ${PREFECT_PASSWORD:?name:password}
    env_file: *keys

  dashboard:
    <<: *service
    command: [secondchair, dashboard, --port, "${DASHBOARD_PORT:-8501}"]
    environment: *store

volumes:
  postgres:
  prefect:
