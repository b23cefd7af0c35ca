package io.holdfast.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDirectoryTest {
  record Identity(String id, Address address) {}

  @TempDir Path root;

  @Test
  void aDirectoryHasOneUserAtATime() throws IOException {
    try (DataDirectory first = DataDirectory.lock(root.resolve("new"))) {
      assertThatIOException()
          .isThrownBy(() -> DataDirectory.lock(first.path()))
          .withMessageEndingWith("is in use by another Holdfast process");
    }
    DataDirectory.lock(root.resolve("new")).close();
  }

  @Test
  void aFileReadsBackUnlessItIsDamagedOrOfALaterVersion() throws IOException {
    try (DataDirectory directory = DataDirectory.lock(root)) {
      VersionedFile<Identity> file = directory.file("id.json", 1, Identity.class);
      assertThat(file.read()).isEmpty();
      Identity identity = new Identity("a", Address.parse("[::1]:7"));
      file.write(identity);
      assertThat(file.read()).contains(identity);

      VersionedFile<Identity> later = directory.file("id.json", 2, Identity.class);
      assertThat(later.read()).contains(identity);
      later.write(identity);
      assertThatIOException()
          .isThrownBy(file::read)
          .withMessageContaining("id.json has format version 2");
      for (String damage : new String[] {"", "{\"version\":1,\"con", "{\"version\":1}"}) {
        Files.writeString(file.path(), damage);
        assertThatIOException().isThrownBy(file::read).withMessageContaining("id.json is damaged");
      }
    }
  }
}
