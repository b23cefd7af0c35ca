package io.holdfast.node.rdb;

import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Each key's value as text, with the unordered types sorted. */
final class Transcript implements RdbVisitor {
  final Map<String, String> values = new TreeMap<>();
  final Map<String, String> aux = new TreeMap<>();
  final List<String> functions = new ArrayList<>();
  final List<Long> consumerTimes = new ArrayList<>();
  long idleSeconds;
  long frequency;
  RdbVersion version;

  private final List<String> parts = new ArrayList<>();

  /** The parts from a stream's first group on, each with the names of what it belongs to. */
  private final List<String> groupParts = new ArrayList<>();

  private final List<String> consumers = new ArrayList<>();
  private String group = "";
  private String key = "";
  private RdbType type;

  static Transcript ofFile(byte[] file) {
    Transcript transcript = new Transcript();
    try (RdbReader reader = new RdbReader(new ByteArrayInputStream(file))) {
      transcript.version = reader.read(transcript);
    }
    return transcript;
  }

  static String ofPayload(byte[] bytes) {
    return read(bytes).values.get("");
  }

  /** The same, but a stream's groups and consumers are in the order of their names. */
  static String canonical(byte[] payload) {
    Transcript transcript = read(payload);
    if (transcript.groupParts.isEmpty()) {
      return transcript.values.get("");
    }
    List<String> parts = transcript.parts;
    transcript.groupParts.sort(null);
    return parts.subList(0, parts.size() - transcript.groupParts.size())
        + " "
        + transcript.groupParts;
  }

  private static Transcript read(byte[] bytes) {
    DumpPayload payload = DumpPayload.open(Slice.of(bytes), 1 << 26);
    payload.validate();
    Transcript transcript = new Transcript();
    payload.read(transcript);
    return transcript;
  }

  private static String id(long millis, long sequence) {
    return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
  }

  private static String at(long expiresAt) {
    return expiresAt == NONE ? "" : "@" + expiresAt;
  }

  @Override
  public void aux(Slice name, Slice value) {
    aux.put(name.toString(), value.toString());
  }

  @Override
  public void function(Slice source) {
    functions.add(source.toString());
  }

  @Override
  public void key(int database, Slice key, long expiresAt, long idleSeconds, long frequency) {
    this.key = (database == 0 ? "" : database + "/") + key + at(expiresAt);
    this.idleSeconds = idleSeconds;
    this.frequency = frequency;
  }

  @Override
  public void begin(RdbType type) {
    this.type = type;
    parts.clear();
  }

  @Override
  public void element(Slice element) {
    parts.add(element.toString());
  }

  @Override
  public void member(Slice member, double score) {
    parts.add(member + "=" + score);
  }

  @Override
  public void field(Slice name, Slice value, long expiresAt) {
    parts.add(name + "=" + value + at(expiresAt));
  }

  @Override
  public void entry(long millis, long sequence, int fields) {
    parts.add(id(millis, sequence) + ":" + fields);
  }

  @Override
  public void streamInfo(
      long lastMillis, long lastSequence, long deletedMillis, long deletedSequence, long added) {
    String deleted = id(deletedMillis, deletedSequence);
    parts.add("last " + id(lastMillis, lastSequence) + " deleted " + deleted + " added " + added);
  }

  @Override
  public void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {
    parts.add("group " + name + " " + id(lastMillis, lastSequence) + " read " + entriesRead);
    group = parts.getLast();
    groupParts.add(group);
    consumers.clear();
  }

  @Override
  public void consumer(Slice name, long seenAt, long activeAt) {
    parts.add("consumer " + name);
    consumerTimes.addAll(List.of(seenAt, activeAt));
    consumers.add(group + " consumer " + name + "@" + seenAt + "@" + activeAt);
    groupParts.add(consumers.getLast());
  }

  @Override
  public void pending(long millis, long sequence, int consumer, long deliveredAt, long deliveries) {
    parts.add(id(millis, sequence) + " of " + consumer + at(deliveredAt) + " x" + deliveries);
    groupParts.add(consumers.get(consumer) + parts.getLast().replace(" of " + consumer, ""));
  }

  @Override
  public void end() {
    if (type != RdbType.LIST && type != RdbType.STREAM) {
      parts.sort(null);
    }
    values.put(key, type + " " + parts);
  }
}
