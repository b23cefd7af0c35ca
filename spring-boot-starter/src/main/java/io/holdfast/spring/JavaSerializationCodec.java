package io.holdfast.spring;

import io.holdfast.client.Codec;
import org.jspecify.annotations.Nullable;
import org.springframework.core.serializer.DefaultDeserializer;
import org.springframework.core.serializer.support.DeserializingConverter;
import org.springframework.core.serializer.support.SerializingConverter;

/** The default for cached values, since Spring does not tell a cache what class to expect. */
final class JavaSerializationCodec implements Codec<Object> {
  private final SerializingConverter serializer = new SerializingConverter();
  private final DeserializingConverter deserializer;

  JavaSerializationCodec(@Nullable ClassLoader classes) {
    deserializer = new DeserializingConverter(new DefaultDeserializer(classes));
  }

  @Override
  public byte[] encode(Object value) {
    return serializer.convert(value);
  }

  @Override
  public Object decode(byte[] bytes) {
    return deserializer.convert(bytes);
  }
}
