# PostgreSQL and two worlds, joined by a portal. This file has not been run in Docker. From this folder:
#   DATABASE_PASSWORD=choose-one docker compose up --build
# Players join at demo@HOST:27415 or demo@HOST:27416.
name: bandolier

x-world: &world
  build: {context: ../.., dockerfile: deploy/Dockerfile}
  environment:
    PGPASSWORD: ${DATABASE_PASSWORD:?set DATABASE_PASSWORD}
  volumes: [".:/maps:ro"]
  read_only: true
  # A server that has lost its lease exits, and the next start takes it again.
  restart: unless-stopped
  depends_on:
    database: {condition: service_healthy}

services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: bandolier
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set DATABASE_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bandolier]
      interval: 2s
      retries: 30

  # Each is published on the port that it listens on, so players are sent to that port of the host that they dialled.
  north:
    <<: *world
    command: serve --database postgres://bandolier@database/bandolier --world north --map /maps/north.toml --listen 0.0.0.0:27415
    ports: ["27415:27415/udp"]

  south:
    <<: *world
    command: serve --database postgres://bandolier@database/bandolier --world south --map /maps/south.toml --listen 0.0.0.0:27416
    ports: ["27416:27416/udp"]

volumes:
  database:
