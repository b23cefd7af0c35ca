package io.holdfast.ops.config;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Credentials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Secrets come from variables or files: anyone can read a process's arguments. */
public final class Secrets {
  public static final Set<String> KEYS =
      Set.of("password", "cluster-secret", "old-password", "old-cluster-secret", "source-password");
  private static final int MAX_FILE_BYTES = 64 * 1024;

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      description = "File with the default user's password. Or set HOLDFAST_PASSWORD.")
  private @Nullable Path passwordFile;

  @Option(
      names = "--cluster-secret-file",
      paramLabel = "FILE",
      description =
          "File with the secret that admits a process to the cluster. Or set"
              + " HOLDFAST_CLUSTER_SECRET.")
  private @Nullable Path clusterSecretFile;

  @Option(
      names = "--old-password-file",
      paramLabel = "FILE",
      description = "File with the password that is being replaced. Or set HOLDFAST_OLD_PASSWORD.")
  private @Nullable Path oldPasswordFile;

  @Option(
      names = "--old-cluster-secret-file",
      paramLabel = "FILE",
      description =
          "File with the cluster secret that is being replaced. Or set HOLDFAST_OLD_CLUSTER_SECRET.")
  private @Nullable Path oldClusterSecretFile;

  public Credentials credentials(Map<String, String> environment) {
    return new Credentials(
            read("password", passwordFile, environment),
            read("cluster-secret", clusterSecretFile, environment))
        .replacing(
            read("old-password", oldPasswordFile, environment),
            read("old-cluster-secret", oldClusterSecretFile, environment));
  }

  /** What to tell someone who gave the secret {@code key} as if it were a setting. */
  public static String refusal(String key) {
    return "a secret is never a flag or a YAML value; set %s, or name a file with %s-file"
        .formatted(Settings.variable(key), key);
  }

  /** The secret in {@code file} or in the variable for {@code key}, or empty if neither is set. */
  public static String read(String key, @Nullable Path file, Map<String, String> environment) {
    String variable = Settings.variable(key);
    String given = environment.getOrDefault(variable, "").strip();
    if (given.contains("\uFFFD")) {
      throw new Failure(variable + " is not UTF-8 text, or this host lacks the C.UTF-8 locale");
    }
    if (file == null) {
      return given;
    }
    String stored = read(key, file);
    if (!given.isEmpty() && !given.equals(stored)) {
      throw new Failure(variable + " and " + file + " hold different secrets; keep one");
    }
    return stored;
  }

  private static String read(String key, Path file) {
    try {
      String secret = Files.size(file) > MAX_FILE_BYTES ? "" : Files.readString(file).strip();
      if (secret.lines().count() != 1) {
        throw new Failure(file + " must hold the " + key + " on one line, and nothing else");
      }
      return secret;
    } catch (IOException e) {
      throw new Failure("cannot read --" + key + "-file: " + Text.reason(e), e);
    }
  }
}
