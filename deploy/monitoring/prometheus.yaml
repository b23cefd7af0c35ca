# A Prometheus configuration for the three-host cluster of docs/deploy.md.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: holdfast-nodes
    scheme: https
    tls_config: &tls
      ca_file: /etc/prometheus/holdfast-ca.pem
    basic_auth: &login
      username: default
      password_file: /etc/prometheus/holdfast-password
    static_configs:
      - targets: ["10.0.0.11:8379", "10.0.0.12:8379", "10.0.0.13:8379"]
  - job_name: holdfast-sentinels
    scheme: https
    tls_config: *tls
    basic_auth: *login
    static_configs:
      - targets: ["10.0.0.11:28379", "10.0.0.12:28379", "10.0.0.13:28379"]
