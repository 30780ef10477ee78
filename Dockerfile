# The server; see docs/server.md.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /baton ./cmd/baton && mkdir /data /state

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /baton /baton
COPY --from=build --chown=65532:65532 /data /data
COPY --from=build --chown=65532:65532 /state /state
USER 65532:65532
ENV BATON_DATA=/data SQLITE_TMPDIR=/data XDG_STATE_HOME=/state
# The journal has a volume of its own, so that a restore of /data does not undo it.
VOLUME /data /state
EXPOSE 7420
ENTRYPOINT ["/baton", "serve"]
CMD ["--listen", ":7420"]
