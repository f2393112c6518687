# `docker compose up` prints the page's address, with its token. The image has the health check.
services:
  pagewalk:
    build: .
    # gdb in the page is a shell in the container. Drop --browser-gdb before you publish the port
    # beyond loopback.
    command: [pagewalk, serve, --host, 0.0.0.0, --no-browser, --browser-gdb]
    ports:
      - "127.0.0.1:8421:8421"
    environment:
      - PAGEWALK_TOKEN
      - PAGEWALK_SCENARIOS
    volumes:
      - work:/home/pagewalk/work
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  work:
