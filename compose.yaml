# Three replicas of the team gateway behind nginx. Checked with `docker compose config`, and never run: see docs/team.md.
name: headroom

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: headroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=headroom]
      interval: 2s
      retries: 30
    restart: unless-stopped

  headroom:
    build: .
    environment:
      HEADROOM_STORE: postgres://headroom@postgres/headroom
      PGPASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - ./packaging/gateway/settings.json:/data/settings.json:ro
    deploy:
      replicas: 3
    depends_on:
      postgres:
        condition: service_healthy
    # A streaming response may take this long to finish.
    stop_grace_period: 10m
    logging:
      driver: local
    restart: unless-stopped

  nginx:
    image: nginx:stable
    # Tokens and keys are sent unencrypted, so add TLS termination before exposing this port to a network.
    ports:
      - 127.0.0.1:8787:8080
    volumes:
      - ./packaging/gateway/nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      headroom:
        condition: service_healthy
        restart: true
    restart: unless-stopped

volumes:
  database:
