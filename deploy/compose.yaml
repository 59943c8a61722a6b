# Put the chat tokens in .env beside this file. Commands run in the container:
#   docker compose -f deploy/compose.yaml exec yourcall yourcall doctor
#
# For PostgreSQL and a second replica, add these to .env, with a password of letters and digits:
#   COMPOSE_PROFILES=postgres
#   POSTGRES_PASSWORD=...
#   YOURCALL_DATABASE_URL=postgres://yourcall:${POSTGRES_PASSWORD}@postgres/yourcall
name: yourcall

x-server: &server
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file:
    - path: .env
      required: false
  depends_on:
    postgres:
      condition: service_healthy
      required: false
  tmpfs:
    - /tmp
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 15s

services:
  yourcall:
    <<: *server
    ports:
      - 127.0.0.1:7433:7433
    volumes:
      - data:/data

  replica:
    <<: *server
    profiles: [postgres]
    ports:
      - 127.0.0.1:7434:7433
    volumes:
      - replica:/data

  postgres:
    profiles: [postgres]
    image: postgres:17
    environment:
      POSTGRES_USER: yourcall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=yourcall]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

volumes:
  data:
  replica:
  postgres:
