# PROJECT=/path/to/project PREFECT_PASSWORD=name:password docker compose -f deploy/compose.yaml up --build
#
# The services share the host's network and each binds 127.0.0.1, so nothing is published to other machines.
# The project's folder must belong to uid 1000. Keys go in its secondchair.env.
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

services:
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
    environment:
      PREFECT_API_URL: http://127.0.0.1:${PREFECT_PORT:-4200}/api
      PREFECT_API_AUTH_STRING: ${PREFECT_PASSWORD:?name:password}
    env_file:
      - path: ${PROJECT}/secondchair.env
        required: false

  dashboard:
    <<: *service
    command: [secondchair, dashboard, --port, "${DASHBOARD_PORT:-8501}"]

volumes:
  prefect:
