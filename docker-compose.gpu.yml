# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build
services:
  omgim:
    build:
      args:
        TORCH_INDEX: ""
    environment:
      - OMGIM_DEVICE=cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
