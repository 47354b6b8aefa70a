# The service with PostgreSQL and two workers. See docs/deploying.md.
name: proofmark

x-proofmark: &proofmark
  build: .
  restart: unless-stopped
  # The gateways' keys.
  env_file: [{ path: .env, required: false }]
  environment:
    PROOFMARK_DATABASE_URL: postgres://proofmark:${POSTGRES_PASSWORD:?Set it in .env}@postgres/proofmark
  volumes: ["${PROOFMARK_CONFIG_DIR:-./config}:/etc/proofmark:ro"]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres: { condition: service_healthy }

services:
  server:
    <<: *proofmark
    command: [serve, --host, 0.0.0.0, --no-worker]
    # The service speaks plain HTTP, so only this machine can reach it.
    ports: ["127.0.0.1:8787:8787"]

  worker:
    <<: *proofmark
    # The port is for the image's health check, and for metrics.
    command: [worker, --host, 0.0.0.0, --port, "8787"]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: proofmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # This asks over TCP, because the temporary server of the first start answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, proofmark]
      interval: 2s
      retries: 30

volumes:
  postgres:
