# Prometheus alert rules. They expect nodes and sentinels to be scraped by jobs whose names start with "holdfast",
# as in prometheus.yaml. Each sentinel reports the whole cluster, so their reports are combined by job.
groups:
  - name: holdfast-cluster
    rules:
      - alert: HoldfastShardNotServing
        expr: max by (job, shard) (holdfast_shard_serving) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: Shard {{ $labels.shard }} has no master.
          description: Run holdfast status, which says what the shard is waiting for.
      - alert: HoldfastShardUnprotected
        expr: max by (job, shard) (holdfast_shard_copies) < 2
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Shard {{ $labels.shard }} has no in-sync replica.
          description: If its master dies, data is lost. Bring a replica back, or add one.
      - alert: HoldfastWritesLost
        expr: time() - max by (job, shard) (holdfast_shard_last_loss_timestamp_seconds) < 3600
        labels: {severity: critical}
        annotations:
          summary: Shard {{ $labels.shard }} went on from a stale copy, or from nothing.
          description: Run holdfast events for the cause.
      - alert: HoldfastCannotFailOver
        expr: max by (job) (holdfast_ready and on (job, instance) holdfast_data_safe) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The sentinels have no leader, so no master can be replaced.
          description: Start the missing sentinels.
      - alert: HoldfastSentinelUnheard
        expr: min by (job, sentinel) (holdfast_sentinel_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Sentinel {{ $labels.sentinel }} is down, or cut off from another.
      - alert: HoldfastNodeDown
        expr: max by (job, shard, node) (holdfast_node_up) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.node }} of shard {{ $labels.shard }} is down.
          description: Start it again or, if it is gone for good, run holdfast forget.
      - alert: HoldfastBackupOverdue
        # Silent in a cluster that has never had a backup.
        expr: time() - max by (job) (holdfast_last_backup_timestamp_seconds > 0) > 26 * 3600
        labels: {severity: warning}
        annotations:
          summary: The latest backup was taken {{ $value | humanizeDuration }} ago.
          description: See the log of the backup's timer or CronJob, or run holdfast backup.
      - alert: HoldfastFailingOverOften
        expr: max by (job, shard) (changes(holdfast_shard_last_switch_timestamp_seconds[30m])) > 3
        labels: {severity: warning}
        annotations:
          summary: Shard {{ $labels.shard }} changed master {{ $value }} times in 30 minutes.

  - name: holdfast-processes
    rules:
      - alert: HoldfastNotScraped
        expr: up{job=~"holdfast.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer Prometheus."
      - alert: HoldfastNotReady
        expr: holdfast_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is running, but has not been ready for 15 minutes."
          description: Its /health/ready page gives the reason.
      - alert: HoldfastReplicaLagging
        expr: holdfast_replica_lag_bytes > 16 * 1024 * 1024
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Replica {{ $labels.replica }} is {{ $value | humanize1024 }}B behind its master.
      - alert: HoldfastRefusingWrites
        # A code appears with its first error, which an increase alone would miss.
        expr: >-
          increase(holdfast_errors_total{code="OOM"}[5m]) > 0
          or (holdfast_errors_total{code="OOM"} unless holdfast_errors_total{code="OOM"} offset 5m)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses writes for lack of memory."
          description: Raise maxmemory, add a shard, or choose a maxmemory-policy that evicts.
      - alert: HoldfastNearClientLimit
        expr: holdfast_clients / holdfast_max_clients > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is at {{ $value | humanizePercentage }} of its limit on clients."
      - alert: HoldfastSnapshotFailed
        expr: holdfast_last_save_failed == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not write its snapshot."
          description: Its log gives the reason.
