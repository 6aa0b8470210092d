FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN mkdir -p /out/bin /out/writable/data /out/writable/tmp \
 && CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/bin/signpost .

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /usr/local/go/lib/time/zoneinfo.zip /usr/share/
COPY --from=build --chown=65532:65532 /out/writable/ /
COPY --from=build /out/bin/signpost /usr/local/bin/
USER 65532:65532
ENV SIGNPOST_ADDR=0.0.0.0:8080 \
    SIGNPOST_DATA_DIR=/data \
    ZONEINFO=/usr/share/zoneinfo.zip
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=5s --start-period=2m --retries=3 CMD ["/usr/local/bin/signpost", "health"]
ENTRYPOINT ["/usr/local/bin/signpost"]
