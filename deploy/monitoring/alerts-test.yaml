# For promtool test rules. Each check lists all the alerts that fire at that moment.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: Every sentinel is down
    interval: 1m
    input_series:
      - {series: 'up{job="holdfast-sentinels", instance="s1"}', values: 1x2 0x9}
      - {series: 'up{job="holdfast-sentinels", instance="s2"}', values: 1x2 0x9}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="HoldfastNoSentinel"}', value: 1}

  - name: Service discovery drops every sentinel
    interval: 1m
    input_series:
      - {series: 'holdfast_data_safe{job="holdfast-sentinels", instance="s1"}', values: 1x2 stale}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="HoldfastNoSentinel"}', value: 1}

  - name: One sentinel is down
    interval: 1m
    input_series:
      - {series: 'up{job="holdfast-sentinels", instance="s1"}', values: 0x9}
      - {series: 'up{job="holdfast-sentinels", instance="s2"}', values: 1x9}
      - {series: 'holdfast_data_safe{job="holdfast-sentinels", instance="s2"}', values: 1x9}
      - {series: 'holdfast_sentinel_up{job="holdfast-sentinels", instance="s2", sentinel="s1"}', values: 0x9}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="HoldfastNotScraped"}', value: 1}
          - {labels: '{alertname="HoldfastSentinelUnheard"}', value: 1}

  - name: The sentinels have no leader
    interval: 1m
    input_series:
      - {series: 'holdfast_ready{job="holdfast-sentinels", instance="s1"}', values: 0x20}
      - {series: 'holdfast_data_safe{job="holdfast-sentinels", instance="s1"}', values: 0x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="HoldfastCannotFailOver"}', value: 1}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="HoldfastCannotFailOver"}', value: 1}
          - {labels: '{alertname="HoldfastDataNotSafe"}', value: 1}
          - {labels: '{alertname="HoldfastNotReady"}', value: 1}

  - name: Only a sentinel that is cut off sees trouble
    interval: 1m
    input_series:
      - {series: 'holdfast_data_safe{job="holdfast-sentinels", instance="s1"}', values: 0x20}
      - {series: 'holdfast_data_safe{job="holdfast-sentinels", instance="s2"}', values: 1x20}
      - {series: 'holdfast_shard_serving{job="holdfast-sentinels", instance="s1", shard="main"}', values: 0x20}
      - {series: 'holdfast_shard_serving{job="holdfast-sentinels", instance="s2", shard="main"}', values: 1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: []

  - name: A shard loses its nodes
    interval: 1m
    input_series:
      - {series: 'holdfast_shard_serving{job="holdfast-sentinels", instance="s1", shard="main"}', values: 1 0x9}
      - {series: 'holdfast_shard_copies{job="holdfast-sentinels", instance="s1", shard="main"}', values: 2 0x9}
      - {series: 'holdfast_node_up{job="holdfast-sentinels", instance="s1", shard="main", node="n1"}', values: 1 0x9}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="HoldfastShardNotServing"}', value: 1}
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="HoldfastNodeDown"}', value: 1}
          - {labels: '{alertname="HoldfastShardNotServing"}', value: 1}
          - {labels: '{alertname="HoldfastShardUnprotected"}', value: 1}

  - name: A loss fires until it is dismissed
    interval: 1m
    input_series:
      - {series: 'holdfast_shard_losses{job="holdfast-sentinels", instance="s1", shard="main"}', values: 0 1x120 0x5}
    promql_expr_test:
      - expr: *firing
        eval_time: 0m
        exp_samples: []
      - expr: *firing
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="HoldfastWritesLost"}', value: 1}
      - expr: *firing
        eval_time: 2h3m
        exp_samples: []

  - name: A shard keeps failing over
    interval: 1m
    input_series:
      - {series: 'holdfast_shard_last_switch_timestamp_seconds{job="holdfast-sentinels", instance="s1", shard="main"}', values: 0+60x5}
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples: []
      - expr: *firing
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="HoldfastFailingOverOften"}', value: 1}

  - name: A backup is overdue only in a cluster that has had one
    interval: 1m
    input_series:
      - {series: 'holdfast_last_backup_timestamp_seconds{job="holdfast-sentinels", instance="s1"}', values: 1x1600}
      - {series: 'holdfast_last_backup_timestamp_seconds{job="holdfast-other-sentinels"}', values: 0x1600}
    promql_expr_test:
      - expr: *firing
        eval_time: 25h
        exp_samples: []
      - expr: *firing
        eval_time: 26h10m
        exp_samples:
          - {labels: '{alertname="HoldfastBackupOverdue"}', value: 1}

  - name: Old OOM errors are no news after a missed scrape
    interval: 1m
    input_series:
      - {series: 'holdfast_errors_total{job="holdfast-nodes", instance="n1", code="OOM"}', values: 7x6 stale 7x9}
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples: []
      - expr: *firing
        eval_time: 12m
        exp_samples: []

  - name: The first refusals fire
    interval: 1m
    input_series:
      - {series: 'holdfast_errors_total{job="holdfast-nodes", instance="n1", code="OOM"}', values: 0x6 1x9}
      - {series: 'holdfast_errors_total{job="holdfast-nodes", instance="n1", code="NOREPLICAS"}', values: 0x6 1x9}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples: []
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="HoldfastRefusingWrites"}', value: 1}
          - {labels: '{alertname="HoldfastTooFewReplicas"}', value: 1}
      - expr: *firing
        eval_time: 14m
        exp_samples: []

  - name: A node is strained
    interval: 1m
    input_series:
      - {series: 'holdfast_replica_lag_bytes{job="holdfast-nodes", instance="n1", replica="n2"}', values: 20000000x9}
      - {series: 'holdfast_clients{job="holdfast-nodes", instance="n1"}', values: 95x9}
      - {series: 'holdfast_max_clients{job="holdfast-nodes", instance="n1"}', values: 100x9}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="HoldfastNearClientLimit"}', value: 1}
          - {labels: '{alertname="HoldfastReplicaLagging"}', value: 1}

  - name: A disk fails, and is mended
    interval: 1m
    input_series:
      - {series: 'holdfast_disk_fault{job="holdfast-nodes", instance="n1", kind="failed"}', values: 0 1x3 0x3}
      - {series: 'holdfast_last_save_failed{job="holdfast-nodes", instance="n1"}', values: 0x1 1x2 0x3}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="HoldfastDiskFault"}', value: 1}
          - {labels: '{alertname="HoldfastSnapshotFailed"}', value: 1}
      - expr: *firing
        eval_time: 6m
        exp_samples: []

  - name: A disk fills
    interval: 1m
    input_series:
      - {series: 'holdfast_disk_needed_bytes{job="holdfast-nodes", instance="n1"}', values: 4000000000x60}
      - {series: 'holdfast_disk_used_bytes{job="holdfast-nodes", instance="n1"}', values: 1000000000x60}
      - {series: 'holdfast_memory_used_bytes{job="holdfast-nodes", instance="n1"}', values: 900000000x60}
      - {series: 'holdfast_disk_free_bytes{job="holdfast-nodes", instance="n1"}', values: 3500000000x19 2000000000x19 1000000000x19}
    promql_expr_test:
      - expr: *firing
        eval_time: 19m
        exp_samples: []
      - expr: *firing
        eval_time: 39m
        exp_samples:
          - {labels: '{alertname="HoldfastDiskTooSmall"}', value: 1}
      - expr: *firing
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="HoldfastDiskNearlyFull"}', value: 1}
          - {labels: '{alertname="HoldfastDiskTooSmall"}', value: 1}

  - name: Flushes slow from 10 ms to 300 ms
    interval: 1m
    input_series:
      - {series: 'holdfast_disk_flushes_total{job="holdfast-nodes", instance="n1"}', values: 0+100x40}
      - {series: 'holdfast_disk_flush_seconds_total{job="holdfast-nodes", instance="n1"}', values: 0+1x19 49+30x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 19m
        exp_samples: []
      - expr: *firing
        eval_time: 39m
        exp_samples:
          - {labels: '{alertname="HoldfastSlowFlushes"}', value: 1}

  - name: Loading is slow, then stuck
    interval: 1m
    input_series:
      - {series: 'holdfast_loading{job="holdfast-nodes", instance="n1"}', values: 1x40}
      - {series: 'holdfast_loaded_ratio{job="holdfast-nodes", instance="n1"}', values: 0+0.01x20 0.2x19}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: []
      - expr: *firing
        eval_time: 32m
        exp_samples:
          - {labels: '{alertname="HoldfastLoadingStuck"}', value: 1}
