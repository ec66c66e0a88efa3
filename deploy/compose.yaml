# Put your home.toml beside this file, then run: docker compose up -d
services:
  facegauge:
    build: ..
    restart: unless-stopped
    ports:
      - "127.0.0.1:8000:8000" # "8000:8000" lets other machines in, with the key
    environment:
      TZ: ${TZ:-UTC} # the time zone of visits, such as Europe/Lisbon
    volumes:
      - type: bind
        source: ./home.toml
        target: /config/home.toml
        read_only: true
      - data:/data

volumes:
  data:
