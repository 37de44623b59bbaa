# The scaled-out size on one host, for a proxy on that host to reach at 127.0.0.1:8000.
# Put LIFTWISE_URL, LIFTWISE_SECRET_KEY and POSTGRES_PASSWORD in deploy/.env, with any other setting.
name: liftwise

x-liftwise: &liftwise
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    DATABASE_URL: postgresql://liftwise:${POSTGRES_PASSWORD:?}@postgres/liftwise
    REDIS_URL: redis://redis/0
    LIFTWISE_URL: ${LIFTWISE_URL:?}
    LIFTWISE_SECRET_KEY: ${LIFTWISE_SECRET_KEY:?}
    LIFTWISE_PROXIES: "1"

services:
  serve:
    <<: *liftwise
    command: [serve, --host, 0.0.0.0, --workers, "2"]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s
  worker:
    <<: *liftwise
    command: [worker]
    depends_on: &migrated
      serve: { condition: service_healthy }
      redis: { condition: service_started }
  beat:
    <<: *liftwise
    command: [beat]
    depends_on: *migrated
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -N, "200"]
    environment:
      POSTGRES_USER: liftwise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, liftwise]
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  postgres:
