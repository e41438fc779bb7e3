# docker compose -f deploy/nginx/docker-compose.yml up
x-replica: &replica
  extends:
    file: ../../docker-compose.yml
    service: omgim
  ports: !reset []

services:
  omgim-1: *replica
  omgim-2: *replica
  nginx:
    image: nginxinc/nginx-unprivileged:stable-alpine
    ports:
      - "127.0.0.1:8000:8080"
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
    read_only: true
    tmpfs:
      - /tmp
    depends_on:
      omgim-1: {condition: service_healthy, restart: true}
      omgim-2: {condition: service_healthy, restart: true}
    restart: unless-stopped

volumes:
  models:
