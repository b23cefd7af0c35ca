package io.holdfast.node.rdb;

/** Checks the rules that take memory or the whole of a value, and which a reader leaves out. */
final class Validator implements ValueVisitor, AutoCloseable {
  /** The longest word of a request, and so the longest element that a value can be rebuilt with. */
  private static final int LONGEST_ELEMENT = 512 << 20;

  private final RdbInput in;
  private final long maxBytes;

  /** Members, fields or groups. */
  private final SliceSet names = new SliceSet();

  private final SliceSet consumers = new SliceSet();
  private RdbType type = RdbType.STRING;
  private long elements;
  private long bytes;
  private long readers;
  private long pending;

  Validator(RdbInput in, long maxBytes) {
    this.in = in;
    this.maxBytes = maxBytes;
  }

  static void checkSize(RdbInput in, long bytes, long maxBytes) {
    if (bytes > maxBytes) {
      throw in.refuse(
          RdbException.Reason.TOO_LARGE, "the payload expands to over " + maxBytes + " bytes");
    }
  }

  DumpPayload.Summary summary() {
    return new DumpPayload.Summary(type, elements, bytes, readers, pending);
  }

  @Override
  public void begin(RdbType type) {
    this.type = type;
  }

  @Override
  public void element(Slice element) {
    count();
    if (type == RdbType.SET) {
      addUnique(names, element, "member");
    } else {
      add(element);
    }
  }

  @Override
  public void member(Slice member, double score) {
    count();
    addUnique(names, member, "member");
  }

  @Override
  public void field(Slice name, Slice value, long expiresAt) {
    add(value);
    if (type == RdbType.STREAM) {
      add(name);
    } else {
      count();
      addUnique(names, name, "field");
    }
  }

  @Override
  public void entry(long millis, long sequence, int fields) {
    count();
  }

  @Override
  public void streamInfo(
      long lastMillis, long lastSequence, long deletedMillis, long deletedSequence, long added) {}

  @Override
  public void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {
    readers++;
    addUnique(names, name, "group");
    consumers.clear();
  }

  @Override
  public void consumer(Slice name, long seenAt, long activeAt) {
    readers++;
    addUnique(consumers, name, "consumer");
  }

  @Override
  public void pending(long millis, long sequence, int consumer, long deliveredAt, long deliveries) {
    pending++;
  }

  @Override
  public void end() {
    if (elements == 0 && type != RdbType.STREAM) {
      throw in.damaged("the collection is empty");
    }
  }

  /** Even an empty element takes a byte to keep. */
  private void count() {
    checkSize(in, ++elements, maxBytes);
  }

  private void add(Slice string) {
    if (string.length() > LONGEST_ELEMENT) {
      throw in.refuse(
          RdbException.Reason.TOO_LARGE, "a string is longer than " + LONGEST_ELEMENT + " bytes");
    }
    bytes += string.length();
    checkSize(in, bytes, maxBytes);
  }

  private void addUnique(SliceSet seen, Slice name, String what) {
    add(name);
    if (!seen.add(name)) {
      throw in.damaged("the " + what + " " + name.quoted() + " appears twice");
    }
  }

  @Override
  public void close() {
    names.close();
    consumers.close();
  }
}
