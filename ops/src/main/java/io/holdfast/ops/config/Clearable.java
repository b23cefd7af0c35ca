package io.holdfast.ops.config;

/** Text that may be empty, which turns its setting off. */
public record Clearable(String text) {
  /** Drops the quotes of valkey.conf, which a file of variables passes on as they are. */
  static Clearable of(String typed) {
    return new Clearable(typed.replaceFirst("^([\"'])(.*)\\1$", "$2"));
  }
}
