# Three guards on one PostgreSQL. docs/fleet.md says how to start them.
name: glovebox

x-guard: &guard
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  environment:
    GLOVEBOX_API_KEYS: ${GLOVEBOX_API_KEYS:?make one with openssl rand -hex 32}
    PGPASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
  depends_on:
    postgres: { condition: service_healthy }

x-config: &config ./examples/fleet.config.json:/var/lib/glovebox/config.json:ro

services:
  guard-1:
    <<: *guard
    ports: ["127.0.0.1:7341:7340"]
    volumes: [home-1:/var/lib/glovebox, *config]
  guard-2:
    <<: *guard
    ports: ["127.0.0.1:7342:7340"]
    volumes: [home-2:/var/lib/glovebox, *config]
  guard-3:
    <<: *guard
    ports: ["127.0.0.1:7343:7340"]
    volumes: [home-3:/var/lib/glovebox, *config]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: glovebox
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=glovebox]
      interval: 2s
      retries: 30
    volumes: [data:/var/lib/postgresql/data]

volumes:
  home-1:
  home-2:
  home-3:
  data:
