# The service, as the standalone executable on Debian. See docs/deploying.md.
FROM oven/bun:1.5.0 AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN bun install --frozen-lockfile --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN bun scripts/build.ts out/proofmark

FROM debian:bookworm-slim
# curl is for the health check. tini reaps the processes that a subject's command leaves behind.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates curl tini \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 10001 --user-group --home-dir /var/lib/proofmark --create-home proofmark
COPY --from=build /src/out/proofmark /usr/local/bin/
COPY --from=build /src/out/proofmark.LICENSES.md /usr/share/doc/proofmark/
COPY LICENSE /usr/share/doc/proofmark/

# Mount proofmark.yaml, and the modules that it names, here.
WORKDIR /etc/proofmark
# A number, so that Kubernetes can tell that the user is not root.
USER 10001:10001
ENV PROOFMARK_DATA=/var/lib/proofmark
VOLUME /var/lib/proofmark
EXPOSE 8787
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["curl", "--fail", "--silent", "--show-error", "--noproxy", "*", "http://127.0.0.1:8787/readyz"]
ENTRYPOINT ["tini", "--", "proofmark"]
CMD ["serve", "--host", "0.0.0.0"]
