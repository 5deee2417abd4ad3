FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/model /app/model
COPY --from=build /app/dist /app/dist
RUN ln -s /app/dist/glovebox.cjs /usr/local/bin/glovebox && install -d -o node -g node -m 700 /var/lib/glovebox
USER node
ENV GLOVEBOX_HOME=/var/lib/glovebox
# The home holds this server's receipt key. Without the volume, each new container starts a new chain.
VOLUME /var/lib/glovebox
EXPOSE 7340
HEALTHCHECK --interval=10s CMD ["node", "-e", "fetch('http://127.0.0.1:7340/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["glovebox"]
CMD ["serve", "--listen", "0.0.0.0:7340"]
