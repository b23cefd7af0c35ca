package io.holdfast.ops.config;

import static java.util.stream.Collectors.joining;

import io.holdfast.protocol.Address;
import java.util.List;

/** One or more distinct addresses, as a single setting: a stronger source replaces them all. */
public record Addresses(List<Address> list) {
  @Override
  public String toString() {
    return list.stream().map(Address::toString).collect(joining(","));
  }
}
