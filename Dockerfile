# JupyterLab with the coinbet kernel and the example notebooks.
#
#   docker build -t coinbet .
#   docker run --rm -p 127.0.0.1:8888:8888 -v coinbet-study:/study coinbet

ARG GO_IMAGE=golang:1.26
ARG DEBIAN_IMAGE=debian:trixie-slim

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# Each stored run records this, or "unknown".
ARG VERSION=
RUN CGO_ENABLED=0 go build -trimpath -o /coinbet \
    -ldflags "-s -w -X github.com/coinbet/coinbet/internal/version.release=${VERSION}" ./cmd/coinbet

FROM ${DEBIAN_IMAGE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends jupyterlab \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 --shell /bin/bash coinbet \
    && install -d -o coinbet -g coinbet /study
COPY --from=build /coinbet /usr/local/bin/coinbet
COPY LICENSE NOTICE /usr/local/share/doc/coinbet/

USER coinbet
ENV LANG=C.UTF-8
WORKDIR /study
# The notebooks open results.db in their own folder, where the commands look for it too.
RUN coinbet kernel install && coinbet init . && mv notebooks/* . && rmdir notebooks
VOLUME /study

# JupyterLab makes a new token at each start, and prints it.
EXPOSE 8888
CMD ["coinbet", "lab", "--ip=0.0.0.0", "--port=8888", "--no-browser"]
