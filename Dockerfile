# The team gateway. This file has never been built: see docs/team.md.
FROM node:26-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build \
 && npm ci --ignore-scripts --omit=dev --omit=optional --omit=peer

FROM node:26-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/models models
RUN install -d -o node -g node -m 700 /data \
 && chmod +x dist/main/cli.js \
 && ln -s /app/dist/main/cli.js /usr/local/bin/headroom
ENV HEADROOM_HOME=/data HEADROOM_HOST=0.0.0.0 NODE_OPTIONS="--v8-pool-size=1 --max-semi-space-size=4"
USER node
EXPOSE 8787
HEALTHCHECK --interval=5s CMD ["node", "-e", "fetch('http://127.0.0.1:8787/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["headroom"]
CMD ["proxy"]
