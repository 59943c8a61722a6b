# From the top of the checkout: docker build -f deploy/Dockerfile -t yourcall .
FROM rust:1.95-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --profile dist --locked && mkdir -m 700 /data

FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /source/target/dist/yourcall /usr/local/bin/yourcall
COPY --from=build --chown=65532:65532 /data /data
ENV YOURCALL_DATA_DIR=/data YOURCALL_LISTEN=0.0.0.0:7433 YOURCALL_LOG_JSON=true
USER 65532:65532
VOLUME /data
EXPOSE 7433
ENTRYPOINT ["/usr/local/bin/yourcall"]
CMD ["serve"]
