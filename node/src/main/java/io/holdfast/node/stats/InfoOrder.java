package io.holdfast.node.stats;

import java.util.Comparator;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The order of INFO's fields within a section, which is Valkey 9.1's. Tools depend on it: {@code
 * valkey-cli --stat} takes the first field whose name starts with {@code used_memory}.
 */
final class InfoOrder {
  /** Server, Clients, Memory, Persistence and Stats. Each other section has a single source. */
  private static final String[] NAMES =
      Pattern.compile("\\s+")
          .split(
              """
              redis_version server_name redis_git_sha1 redis_git_dirty redis_build_id redis_mode
              server_mode os arch_bits process_id run_id tcp_port server_time_usec
              uptime_in_seconds uptime_in_days hz configured_hz

              connected_clients maxclients client_recent_max_input_buffer
              client_recent_max_output_buffer blocked_clients tracking_clients pubsub_clients
              watching_clients

              used_memory used_memory_human used_memory_rss used_memory_rss_human used_memory_peak
              used_memory_peak_human used_memory_peak_perc used_memory_overhead used_memory_dataset
              used_memory_dataset_perc total_system_memory total_system_memory_human used_memory_lua
              number_of_cached_scripts number_of_functions number_of_libraries
              used_memory_vm_functions used_memory_scripts maxmemory maxmemory_human
              maxmemory_policy mem_fragmentation_ratio mem_fragmentation_bytes
              mem_replication_backlog mem_clients_normal mem_allocator

              loading rdb_changes_since_last_save rdb_bgsave_in_progress rdb_last_save_time
              rdb_last_bgsave_status aof_enabled aof_rewrite_in_progress aof_rewrite_scheduled
              aof_last_bgrewrite_status aof_last_write_status aof_current_size aof_base_size

              total_connections_received total_commands_processed instantaneous_ops_per_sec
              total_net_input_bytes total_net_output_bytes instantaneous_input_kbps
              instantaneous_output_kbps rejected_connections sync_full sync_partial_ok expired_keys
              expired_fields evicted_keys keyspace_hits keyspace_misses pubsub_channels
              pubsub_patterns pubsubshard_channels latest_fork_usec total_forks tracking_total_keys
              tracking_total_items tracking_total_prefixes total_error_replies
              """);

  private static final Map<String, Integer> RANKS =
      IntStream.range(0, NAMES.length).boxed().collect(Collectors.toMap(i -> NAMES[i], i -> i));

  /** Other fields come last, and a stable sort leaves them as they were given. */
  static final Comparator<String> OF_NAMES =
      Comparator.comparingInt(name -> RANKS.getOrDefault(name, NAMES.length));

  private InfoOrder() {}
}
