# StudioBay as a service on one machine. docs/deploying.md explains it.
#
#   docker compose up --detach --build --scale worker=2
#
# Every port is published on loopback only. Set your own passwords in a .env file before that changes.

name: studiobay

x-password: &password ${POSTGRES_PASSWORD:-studiobay}

x-s3-credentials: &s3-credentials
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:-studiobay}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:-studiobay-secret}

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 30

x-studiobay: &studiobay
  build: .
  init: true
  restart: unless-stopped
  environment:
    <<: *s3-credentials
    AWS_ENDPOINT_URL: http://s3:8333
    TEMPORAL_ADDRESS: temporal:7233
    STUDIOBAY_DATABASE_URL: postgresql://studiobay:${POSTGRES_PASSWORD:-studiobay}@postgres:5432/studiobay
    STUDIOBAY_MEDIA_URL: s3://studiobay/media
    STUDIOBAY_S3_PUBLIC_ENDPOINT: http://127.0.0.1:8333
    STUDIOBAY_WEB_URL: http://127.0.0.1:8234
  volumes:
    - ./deploy/studiobay.toml:/var/lib/studiobay/studiobay.toml:ro
  depends_on:
    namespace: { condition: service_completed_successfully }
    s3: { condition: service_healthy }

services:
  worker:
    <<: *studiobay
    command: [worker]
    stop_grace_period: 2m
    healthcheck:
      test: [CMD, studiobay, doctor, --only, server, --only, store]
      interval: 1m
      timeout: 1m

  web:
    <<: *studiobay
    command: [web, --host, 0.0.0.0, --port, "8234"]
    ports: ["127.0.0.1:8234:8234"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8234))"]

  postgres:
    image: postgres:16.15-bookworm
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: studiobay
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      <<: *health
      # Over TCP, which the image opens only once the databases are made.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, studiobay]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Its master, volume and filer servers check no credentials, so they stay on the container's own loopback.
    command: >-
      server -s3 -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
      -volume.max=0 -master.volumeSizeLimitMB=1024 -master.telemetry=false
    environment: *s3-credentials
    ports: ["127.0.0.1:8333:8333"]
    volumes: [s3:/data]
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8333/healthz"]

  schema:
    image: temporalio/admin-tools:1.31.2
    entrypoint: [sh, /deploy/temporal-schema.sh]
    environment:
      SQL_PASSWORD: *password
    volumes: [./deploy:/deploy:ro]
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.2
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: studiobay
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /deploy/temporal.yaml
    ports: ["127.0.0.1:7233:7233"]
    volumes: [./deploy:/deploy:ro]
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
    depends_on:
      schema: { condition: service_completed_successfully }

  namespace:
    image: temporalio/admin-tools:1.31.2
    entrypoint: [sh, /deploy/temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    volumes: [./deploy:/deploy:ro]
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.52.0
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
      TEMPORAL_NOTIFY_ON_NEW_VERSION: "false"
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "8080"]
    depends_on:
      temporal: { condition: service_healthy }

volumes:
  postgres:
  s3:
