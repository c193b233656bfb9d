# Run `make env` first. docs/deploying.md has the steps.

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 20m, max-file: "5"}

x-unprivileged: &unprivileged
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-bookwheel: &bookwheel
  <<: [*service, *unprivileged]
  init: true
  env_file: .env
  environment:
    BOOKWHEEL_DATABASE_URL: postgresql://bookwheel:${POSTGRES_PASSWORD:?run make env}@postgres/bookwheel
    BOOKWHEEL_REDIS_URL: redis://:${REDIS_PASSWORD:?run make env}@redis/0
    BOOKWHEEL_SECRET: ${BOOKWHEEL_SECRET:?run make env}
    TZ: ${TZ:-} # for times without a zone, and for when the day turns
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started} # pages are served without it

services:
  proxy:
    <<: [*service, *unprivileged]
    image: nginxinc/nginx-unprivileged:stable-alpine
    ports: ["${PROXY_ADDRESS:-127.0.0.1}:${PROXY_PORT:-8000}:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    tmpfs: [/tmp]
    networks: [front]
    depends_on:
      api: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]
      interval: 30s
      timeout: 5s

  # The health checks of these two are in the Dockerfile.
  api:
    <<: *bookwheel
    build: {context: ., target: serving}
    command: [bookwheel, serve, --host, 0.0.0.0, --workers, "${API_WORKERS:-2}"]
    stop_grace_period: 15s
    networks: [front, stores]

  trainer:
    <<: *bookwheel
    build: {context: ., target: training}
    volumes: ["${EXPORTS:-./data/exports}:/exports:ro"]
    networks: [stores]

  sync:
    <<: *bookwheel
    build: {context: ., target: serving}
    command: [sync_often.sh]
    healthcheck: {disable: true} # `bookwheel status` and the metrics tell how it does
    networks: [front, stores]

  postgres:
    <<: *service
    image: postgres:17 # another major version cannot read this volume, and 18 mounts it elsewhere
    # An error's details and statement can quote a patron's rows.
    command: >-
      postgres -c max_connections=300
      -c log_error_verbosity=terse -c log_min_error_statement=panic
    environment:
      POSTGRES_USER: bookwheel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make env}
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 256mb
    stop_grace_period: 1m # for its last checkpoint
    networks: [stores]
    healthcheck:
      # Over TCP, which the temporary server of the first start does not offer.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, bookwheel]
      interval: 5s
      timeout: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7-alpine
    command: >-
      redis-server --requirepass ${REDIS_PASSWORD:?run make env} --save "" --appendonly no
      --maxmemory ${REDIS_MEMORY:-256mb} --maxmemory-policy allkeys-lru
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make env}
    networks: [stores]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 10s
      timeout: 5s

networks:
  front: {}
  stores: {internal: true}

volumes:
  database: {}
