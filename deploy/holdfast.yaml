# /etc/holdfast/holdfast.yaml: one file for this host's node, its sentinel and the operator's verbs.
# docs/configuration.md lists every setting.

bind: 10.0.0.11 # This host's address. The rest is the same on every host.
sentinels:
  - 10.0.0.11:26379
  - 10.0.0.12:26379
  - 10.0.0.13:26379
password-file: /etc/holdfast/password
cluster-secret-file: /etc/holdfast/cluster-secret
tls-ca-file: /etc/holdfast/ca.pem
tls-cert-file: /etc/holdfast/cert.pem
tls-key-file: /etc/holdfast/key.pem

node:
  shard: main
  maxmemory: 4gb
