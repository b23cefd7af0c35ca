package io.holdfast.node.server;

import io.holdfast.protocol.Transport;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/**
 * A Unix socket for clients on the same host.
 *
 * @param mode the file's permissions, as for {@code chmod}
 */
public record UnixSocket(Path path, int mode) {
  /** Only the user that the server runs as may connect. */
  public static final String USUAL_MODE = "600";

  /** What macOS has room for. Linux has four bytes more. */
  private static final int LONGEST_PATH = 103;

  private static final int TYPE_BITS = 0xf000;
  private static final int SOCKET_TYPE = 0xc000;

  /** Checks the settings as an operator gave them. */
  public static UnixSocket of(Path path, String octalMode) {
    Path absolute = path.toAbsolutePath();
    String mode = octalMode.equals("0") ? USUAL_MODE : octalMode; // 0 is valkey.conf's default.
    if (absolute.toString().getBytes(StandardCharsets.UTF_8).length > LONGEST_PATH) {
      throw new IllegalArgumentException(
          "--unixsocket " + absolute + " is longer than " + LONGEST_PATH + " bytes");
    } else if (!mode.matches("0?[0-7]{3}")) {
      throw new IllegalArgumentException("--unixsocketperm must be octal, such as 660");
    }
    return new UnixSocket(absolute, Integer.parseInt(mode, 8));
  }

  /** Goes with {@link Transport#BEST}. */
  static Class<? extends ServerChannel> serverChannel() {
    if (Epoll.isAvailable()) {
      return EpollServerDomainSocketChannel.class;
    }
    return KQueue.isAvailable()
        ? KQueueServerDomainSocketChannel.class
        : NioServerDomainSocketChannel.class;
  }

  SocketAddress address() {
    return Epoll.isAvailable() || KQueue.isAvailable()
        ? new DomainSocketAddress(path.toString())
        : UnixDomainSocketAddress.of(path);
  }

  /**
   * Removes the socket that a crashed server left. Anything else at the path is refused, since
   * Netty would delete it.
   */
  void clearPath() throws IOException {
    if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    int found = (int) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS);
    if ((found & TYPE_BITS) != SOCKET_TYPE) {
      throw new IOException("cannot listen on " + path + ": it exists, and is not a socket");
    } else if (isListenedOn()) {
      throw new IOException("cannot listen on " + path + ": another server is listening there");
    }
    Files.delete(path);
  }

  void setMode() throws IOException {
    Files.setAttribute(path, "unix:mode", mode);
  }

  private boolean isListenedOn() throws IOException {
    try (SocketChannel probe = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
      return probe.isConnected();
    } catch (ConnectException refused) {
      return false;
    } catch (IOException e) {
      throw Transport.cannotListen(path.toString(), e);
    }
  }
}
