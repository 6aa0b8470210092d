# Signpost with HTTPS of its own, on PostgreSQL. See docs/https.md.
name: signpost

services:
  signpost:
    build: .
    restart: unless-stopped
    # Any other setting goes into .env too.
    env_file:
      - path: .env
        required: false
    environment:
      SIGNPOST_BASE_URL: ${SIGNPOST_BASE_URL:?set it in .env, such as https://go.example.com}
      SIGNPOST_HTTPS_ADDR: 0.0.0.0:8443
      SIGNPOST_DATABASE_URL: postgres://signpost@postgres/signpost
      # Outside the URL, a password needs no percent-encoding.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    ports:
      - "80:8080"
      - "443:8443"
    volumes:
      - journal:/data
    # Time to end the requests under way and store the journal's visits.
    stop_grace_period: 60s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: signpost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    shm_size: 256mb
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=signpost]
      interval: 2s
      start_period: 60s

networks:
  default:
    # Without this, Docker's own proxy takes IPv6 connections, and all those visitors get its address.
    enable_ipv6: true

volumes:
  journal:
  postgres:
