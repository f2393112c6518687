# For amd64 and arm64. The last stage is the default; `--target hub` is for Zero to JupyterHub, and
# `--target dev` for the devcontainer.
# Debian 13, because QEMU before 8.1 does not keep x86's order of memory accesses on an Arm host.

# The wheel is the same for every host, so it is built on the builder's own architecture.
FROM --platform=$BUILDPLATFORM node:22-trixie-slim AS wheel
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates make python3 python3-venv
USER node
COPY --chown=node . /home/node/pagewalk
WORKDIR /home/node/pagewalk
RUN make wheel

FROM node:22-trixie-slim AS dev
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates gdb-multiarch git make procps \
        python3 python3-venv qemu-system-x86 sudo \
    && rm -rf /var/lib/apt/lists/* \
    && echo "node ALL=(root) NOPASSWD: ALL" >/etc/sudoers.d/node
USER node

FROM debian:trixie-slim AS installed
# Plain gdb would not know x86-64 on an Arm host.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates gdb-multiarch python3 \
        python3-venv qemu-system-x86 tini \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/pagewalk
ENV PATH=/opt/pagewalk/bin:$PATH
# The compiler comes with the C libraries of many systems, and the kernel is none of them.
RUN --mount=from=wheel,source=/home/node/pagewalk,target=/clone \
    pip install --no-cache-dir --only-binary :all: --constraint /clone/requirements.lock \
        /clone/dist/*.whl \
    && cd /opt/pagewalk/lib/python3*/site-packages/ziglang/lib/libc \
    && rm -r mingw include/*windows* include/*bsd* include/*darwin*
ENTRYPOINT ["tini", "--"]

FROM installed AS hub
# The major version must be that of the chart's hub.
ARG JUPYTERHUB=5.*
RUN pip install --no-cache-dir --only-binary :all: "jupyterhub==$JUPYTERHUB" "jupyter-server-proxy>=4.6" \
    && useradd --create-home --uid 1000 jovyan
USER jovyan
WORKDIR /home/jovyan
CMD ["jupyterhub-singleuser"]

FROM installed
RUN useradd --create-home --uid 1000 pagewalk
USER pagewalk
RUN mkdir /home/pagewalk/work
WORKDIR /home/pagewalk/work
VOLUME /home/pagewalk/work
ENV PAGEWALK_DATA_DIR=/home/pagewalk/work/.pagewalk
EXPOSE 8421
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
    CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8421); c.request('GET', '/api/health'); assert c.getresponse().status == 200"]
# A published port arrives on the container's own interface, not on its loopback.
CMD ["pagewalk", "serve", "--host", "0.0.0.0", "--no-browser"]
