package io.holdfast.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.holdfast.protocol.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.function.Function;

/** Values as JSON. No other class of the client loads Jackson. */
final class JsonCodec<V> implements Codec<V> {
  private static final ObjectMapper DEFAULT = Json.MAPPER.copy().registerModule(timesAsText());

  private final ObjectMapper mapper;
  private final JavaType type;

  JsonCodec(Type type) {
    this(DEFAULT, type);
  }

  JsonCodec(ObjectMapper mapper, Type type) {
    this.mapper = mapper;
    this.type = mapper.constructType(type);
  }

  @Override
  public byte[] encode(V value) {
    try {
      // Only the declared type says what a container's elements are, which polymorphism needs.
      return (type.isContainerType() ? mapper.writerFor(type) : mapper.writer())
          .writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write a " + type.toCanonical() + " as JSON", e);
    }
  }

  @Override
  public V decode(byte[] bytes) {
    try {
      return mapper.readValue(bytes, type);
    } catch (IOException e) {
      throw new UncheckedIOException("the stored value is not a JSON " + type.toCanonical(), e);
    }
  }

  /** Dates and times are written in ISO 8601. */
  private static SimpleModule timesAsText() {
    SimpleModule module = new SimpleModule();
    asText(module, Instant.class, Instant::parse);
    asText(module, Duration.class, Duration::parse);
    asText(module, Period.class, Period::parse);
    asText(module, LocalDate.class, LocalDate::parse);
    asText(module, LocalTime.class, LocalTime::parse);
    asText(module, LocalDateTime.class, LocalDateTime::parse);
    asText(module, OffsetTime.class, OffsetTime::parse);
    asText(module, OffsetDateTime.class, OffsetDateTime::parse);
    asText(module, ZonedDateTime.class, ZonedDateTime::parse);
    asText(module, YearMonth.class, YearMonth::parse);
    return module;
  }

  private static <T> void asText(SimpleModule module, Class<T> type, Function<String, T> parse) {
    module.addSerializer(type, ToStringSerializer.instance);
    module.addDeserializer(
        type,
        new JsonDeserializer<T>() {
          @Override
          public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
            try {
              return parse.apply(in.getText());
            } catch (DateTimeException e) {
              throw context.weirdStringException(in.getText(), type, "it is not in ISO 8601");
            }
          }
        });
  }
}
