# Put the chat tokens in .env beside this file. Commands run in the container:
#   docker compose -f deploy/compose.yaml exec yourcall yourcall doctor
name: yourcall

services:
  yourcall:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file:
      - path: .env
        required: false
    ports:
      - 127.0.0.1:7433:7433
    volumes:
      - data:/data
    tmpfs:
      - /tmp
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 15s

volumes:
  data:
