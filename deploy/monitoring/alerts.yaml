# Prometheus alert rules. They expect nodes and sentinels to be scraped by jobs whose names start with "holdfast",
# as in prometheus.yaml, and the sentinels' job to have "sentinel" in its name. Each sentinel reports the whole cluster,
# so their reports are combined by job. To test a change: promtool test rules alerts-test.yaml
groups:
  - name: holdfast-cluster
    rules:
      - alert: HoldfastShardNotServing
        expr: max by (job, shard) (holdfast_shard_serving) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: Shard {{ $labels.shard }} is not serving.
          description: Run holdfast status, which says what the shard is waiting for.
      - alert: HoldfastShardUnprotected
        expr: max by (job, shard) (holdfast_shard_copies) < 2
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Shard {{ $labels.shard }} has no in-sync replica.
          description: If its master dies, data is lost. Bring a replica back, or add one.
      - alert: HoldfastWritesLost
        expr: max by (job, shard) (holdfast_shard_losses) > 0
        labels: {severity: critical}
        annotations:
          summary: Shard {{ $labels.shard }} may have lost writes.
          description: Run holdfast status for the time and the extent. This fires until you run holdfast dismiss.
      - alert: HoldfastDataNotSafe
        # The verdict of holdfast status, whatever its cause. The other alerts name the common causes sooner.
        expr: max by (job) (holdfast_data_safe) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No sentinel has found the data safe for 10 minutes.
          description: Run holdfast status, which names each danger and its remedy.
      - alert: HoldfastNoSentinel
        # The second part is for targets that service discovery has dropped, which have no "up" at all.
        expr: >-
          max by (job) (up{job=~"holdfast.*sentinel.*"}) == 0
          or (max by (job) (max_over_time(holdfast_data_safe[1d])) unless max by (job) (holdfast_data_safe))
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No sentinel of {{ $labels.job }} answers, so no master can be replaced.
          description: Start the sentinels. Until then, the alerts about shards cannot fire.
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
        expr: increase(holdfast_errors_total{code="OOM"}[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses writes for lack of memory."
          description: Raise maxmemory, add a shard, or choose a maxmemory-policy that evicts.
      - alert: HoldfastTooFewReplicas
        expr: increase(holdfast_errors_total{code="NOREPLICAS"}[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses writes for lack of in-sync replicas."
          description: Bring a replica back, or lower min-replicas-to-write.
      - alert: HoldfastNearClientLimit
        expr: holdfast_clients / holdfast_max_clients > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is at {{ $value | humanizePercentage }} of its limit on clients."

  - name: holdfast-disks
    rules:
      - alert: HoldfastDiskFault
        expr: holdfast_disk_fault == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes no writes: its disk's status is {{ $labels.kind }}."
          description: Free space in its directory, or mend the disk. It resumes by itself.
      - alert: HoldfastDiskTooSmall
        expr: holdfast_disk_needed_bytes - holdfast_disk_used_bytes - holdfast_disk_free_bytes > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} lacks {{ $value | humanize1024 }}B of the disk space that it may need."
          description: Free some space or enlarge the disk, before the node fills it.
      - alert: HoldfastDiskNearlyFull
        # The next snapshot is written beside the present files.
        expr: holdfast_disk_free_bytes < holdfast_memory_used_bytes + 128 * 1024 * 1024
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanize1024 }}B free, too little for its next snapshot."
          description: Free some space or enlarge the disk.
      - alert: HoldfastSlowFlushes
        # Under --durability log, writes begin to wait when a flush takes longer than this.
        expr: rate(holdfast_disk_flush_seconds_total[5m]) / rate(holdfast_disk_flushes_total[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes {{ $value | humanizeDuration }} to flush its log, so writes wait."
          description: Look for another heavy user of the disk, or move the node to a faster one.
      - alert: HoldfastLoadingStuck
        expr: holdfast_loading == 1 and changes(holdfast_loaded_ratio[5m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is loading its files, and makes no progress."
          description: Look at its log and its disk.
      - alert: HoldfastSnapshotFailed
        expr: holdfast_last_save_failed == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not write its snapshot."
          description: Its log gives the reason.
