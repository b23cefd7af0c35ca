# Three sentinels and one shard of three nodes, for applications on the same Compose network.
# docs/deploy.md makes the secrets and the certificate, and starts it.
name: holdfast

x-settings: &settings
  HOLDFAST_SENTINELS: sentinel-1:26379,sentinel-2:26379,sentinel-3:26379
  HOLDFAST_PASSWORD: ${HOLDFAST_PASSWORD:?set it to the password that clients will use}
  HOLDFAST_CLUSTER_SECRET: ${HOLDFAST_CLUSTER_SECRET:?set it to a long random string}
  HOLDFAST_TLS_CA_FILE: /run/secrets/ca.pem
  HOLDFAST_TLS_CERT_FILE: /run/secrets/cert.pem
  HOLDFAST_TLS_KEY_FILE: /run/secrets/key.pem

x-process: &process
  build:
    context: ../..
    dockerfile: deploy/docker/Dockerfile
  restart: unless-stopped
  environment: *settings
  secrets: [ca.pem, cert.pem, key.pem]

x-sentinel: &sentinel
  <<: *process
  mem_limit: 384m
  stop_grace_period: 30s
  healthcheck: # The image has OpenSSL, but no HTTP client.
    test: >-
      printf 'GET /health/ready HTTP/1.0\r\n\r\n' | openssl s_client -quiet -connect 127.0.0.1:28379 | head -n 1 | grep -q ' 200'
    interval: 5s
    start_period: 1m

x-node: &node
  <<: *process
  mem_limit: 1536m
  stop_grace_period: 2m # A node hands over and saves its data before it stops.
  depends_on: [sentinel-1, sentinel-2, sentinel-3] # So that the nodes stop first.
  healthcheck:
    test: >-
      printf 'GET /health/ready HTTP/1.0\r\n\r\n' | openssl s_client -quiet -connect 127.0.0.1:8379 | head -n 1 | grep -q ' 200'
    interval: 5s
    start_period: 1m

services:
  sentinel-1:
    <<: *sentinel
    command: sentinel --announce sentinel-1
    volumes: [sentinel-1:/data]
    ports: ["127.0.0.1:28379:28379"] # The dashboard.
  sentinel-2:
    <<: *sentinel
    command: sentinel --announce sentinel-2
    volumes: [sentinel-2:/data]
  sentinel-3:
    <<: *sentinel
    command: sentinel --announce sentinel-3
    volumes: [sentinel-3:/data]
  node-1:
    <<: *node
    command: node --announce node-1 --shard main --maxmemory 1gb
    volumes: [node-1:/data]
  node-2:
    <<: *node
    command: node --announce node-2 --shard main --maxmemory 1gb
    volumes: [node-2:/data]
  node-3:
    <<: *node
    command: node --announce node-3 --shard main --maxmemory 1gb
    volumes: [node-3:/data]

secrets:
  ca.pem:
    file: ${CERTIFICATES:?set it to the folder of ca.pem, cert.pem and key.pem}/ca.pem
  cert.pem:
    file: ${CERTIFICATES}/cert.pem
  key.pem:
    file: ${CERTIFICATES}/key.pem

volumes:
  sentinel-1:
  sentinel-2:
  sentinel-3:
  node-1:
  node-2:
  node-3:
