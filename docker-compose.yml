services:
  omgim:
    build: .
    ports:
      - "127.0.0.1:8000:8000"
    environment: # each is passed on from the shell or from .env, if it is set there
      - OMGIM_MODEL
      - OMGIM_API_KEYS
      - OMGIM_CORS_ORIGINS
    volumes:
      - models:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 2m
    restart: unless-stopped

volumes:
  models:
