package io.holdfast.node.value.types;

import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.ValueType;
import io.holdfast.node.value.hash.HashType;
import io.holdfast.node.value.list.ListType;
import io.holdfast.node.value.set.SetType;
import io.holdfast.node.value.stream.StreamType;
import io.holdfast.node.value.string.StringType;
import io.holdfast.node.value.zset.SortedSetType;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** The {@link ValueType} of each type, for one thread at a time. Keep it to use on many values. */
public final class ValueTypes {
  private static final Type[] ALL = Type.values();

  private final Map<Type, ValueType> made = new EnumMap<>(Type.class);

  private static ValueType make(Type type) {
    return switch (type) {
      case STRING -> new StringType();
      case HASH -> new HashType();
      case LIST -> new ListType();
      case SET -> new SetType();
      case ZSET -> new SortedSetType();
      case STREAM -> new StreamType();
    };
  }

  public ValueType of(Type type) {
    return made.computeIfAbsent(type, ValueTypes::make);
  }

  /** The type of a key that exists. */
  public ValueType of(Entry entry) {
    return of(entry.type());
  }

  /** The type that a payload of this kind becomes, if there is one. */
  public Optional<ValueType> restoring(RdbType kind) {
    for (Type type : ALL) {
      if (of(type).restores(kind)) {
        return Optional.of(of(type));
      }
    }
    return Optional.empty();
  }
}
