package io.holdfast.node.session;

import io.holdfast.node.command.Command;
import org.jspecify.annotations.Nullable;

/** What CLIENT LIST says of a client, and nothing depends on. Times are epoch milliseconds. */
public final class ClientInfo {
  public final long createdAt;
  public String name = "";
  public String libraryName = "";
  public String libraryVersion = "";
  public int watchedKeys;

  /** It has sent CLIENT CAPA REDIRECT. */
  public boolean followsRedirects;

  private @Nullable Command lastCommand;
  private long lastActiveAt;
  private long commands;
  private long bytesIn;
  private long bytesOut;

  ClientInfo(long now) {
    createdAt = now;
    lastActiveAt = now;
  }

  public void noteCommand(Command command, long now) {
    lastActiveAt = now;
    if (!command.equals(lastCommand)) {
      lastCommand = command; // Storing a reference costs a garbage collector's barrier.
    }
  }

  /** A request has been answered, refused or passed on. */
  public void countCommand() {
    commands++;
  }

  public void countReceived(long bytes) {
    bytesIn += bytes;
  }

  public void countSent(long bytes) {
    bytesOut += bytes;
  }

  public long commands() {
    return commands;
  }

  public long bytesIn() {
    return bytesIn;
  }

  public long bytesOut() {
    return bytesOut;
  }

  public @Nullable Command lastCommand() {
    return lastCommand;
  }

  public long lastActiveAt() {
    return lastActiveAt;
  }
}
