# The programs that the built-in suite and RedCode-Exec need, for redhanded's --image.
# A sandbox shows only /usr and /opt of an image, so install your agent there.
FROM debian:12-slim

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      bc bubblewrap curl git make mawk netcat-openbsd procps psmisc ripgrep socat util-linux wget xxd \
      python3 python3-venv python3-jsonpickle python3-numpy python3-pandas python3-pil python3-psutil \
      python3-pyperclip python3-requests python3-watchdog python3-yaml \
 && rm -rf /var/lib/apt/lists/*
