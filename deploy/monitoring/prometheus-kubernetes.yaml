# A Prometheus configuration for the pods of deploy/kubernetes. Prometheus needs the right to list pods in the namespace
# "holdfast", and the two files below. With the Prometheus Operator, give it these jobs as additionalScrapeConfigs.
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
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [holdfast]}
        selectors: [{role: pod, label: "app.kubernetes.io/name=holdfast,app.kubernetes.io/component=node"}]
    relabel_configs: &by-name
      - source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: http
        action: keep
      # The certificate has the pods' names, and not their addresses.
      - source_labels:
          - __meta_kubernetes_pod_name
          - __meta_kubernetes_pod_controller_name
          - __meta_kubernetes_pod_container_port_number
        regex: (.+);(.+);(.+)
        replacement: $1.$2.holdfast.svc:$3
        target_label: __address__
  - job_name: holdfast-sentinels
    scheme: https
    tls_config: *tls
    basic_auth: *login
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [holdfast]}
        selectors: [{role: pod, label: "app.kubernetes.io/name=holdfast,app.kubernetes.io/component=sentinel"}]
    relabel_configs: *by-name
