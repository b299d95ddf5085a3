# From the repository's root:
#   docker build --file deploy/Dockerfile --tag bandolier .
#   docker run --detach --volume bandolier:/data --publish 27415:27415/udp bandolier
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/bandolier-cli --root /usr/local

FROM debian:bookworm-slim
# The authorities that `sslmode=verify-full` trusts.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /usr/local/bin/bandolier /usr/local/bin/
RUN useradd --system --uid 10001 bandolier && install --directory --owner bandolier /data
USER bandolier
WORKDIR /data
VOLUME /data
EXPOSE 27415/udp
ENTRYPOINT ["bandolier"]
CMD ["serve", "--listen", "0.0.0.0"]
