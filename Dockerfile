FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# Packing builds, and picks the files that the package ships.
RUN npm pack && tar -xzf glovebox-*.tgz && npm prune --omit=dev --ignore-scripts && mv node_modules package/

FROM node:22-bookworm-slim
COPY --from=build /app/package /app
RUN ln -s /app/dist/glovebox.cjs /usr/local/bin/glovebox && install -d -o node -g node -m 700 /var/lib/glovebox
USER node
ENV GLOVEBOX_HOME=/var/lib/glovebox
# The home holds this server's receipt key. Without the volume, each new container starts a new chain.
VOLUME /var/lib/glovebox
EXPOSE 7340
HEALTHCHECK --interval=10s CMD ["node", "-e", "fetch('http://127.0.0.1:7340/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["glovebox"]
CMD ["serve", "--listen", "0.0.0.0:7340"]
