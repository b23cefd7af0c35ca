package io.holdfast.client;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespEncoder;
import io.netty.buffer.ByteBuf;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One connection's dialect: how its calls are written, and which replies belong to each. */
final class Wire {
  private static final int MAX_SCRIPTS = 4096;
  private static final int CRLF = '\r' << 8 | '\n';
  private static final String ABORTED_BECAUSE = "EXECABORT Transaction discarded because of: ";
  private static final byte[] ASKING = ascii("*1\r\n$6\r\nASKING\r\n");
  private static final byte[] MULTI = ascii("*1\r\n$5\r\nMULTI\r\n");
  private static final byte[] ONCE = ascii("$7\r\nHF.ONCE\r\n$" + Writers.TOKEN_BYTES + "\r\n");
  private static final byte[] AGAIN = ascii("$8\r\nHF.AGAIN\r\n$" + Writers.TOKEN_BYTES + "\r\n");

  private final @Nullable Writers writers;
  private final Set<String> scriptsSent = new HashSet<>();
  private Resp.@Nullable Err firstError;

  /** Takes the source of tokens if the server deduplicates writes, otherwise null. */
  Wire(@Nullable Writers writers) {
    this.writers = writers;
  }

  /** Returns the dialect of a node that gave this reply to {@code HF.HELLO}. */
  static Wire after(Resp greeting, Writers writers) {
    return new Wire(greeting instanceof Resp.Err ? null : writers);
  }

  boolean deduplicates() {
    return writers != null;
  }

  /** Writes a call; of a transaction, only as far as MULTI. */
  void write(Call<?> call, ByteBuf out) {
    call.repliesDue = 1;
    call.sentWithToken = writers != null && call.runsOnce;
    if (call.asking) {
      out.writeBytes(ASKING);
      call.repliesDue++;
    }
    if (call.command.body() == null) {
      writeCommand(call, out);
    } else {
      out.writeBytes(MULTI);
    }
  }

  /** Writes the rest of a transaction whose MULTI has been accepted. */
  void writeBody(Call<?> call, ByteBuf out) {
    List<Command> body = requireNonNull(call.command.body());
    for (Command queued : body) {
      writeCount(queued, 0, out);
      // NOSCRIPT would come too late inside a transaction, so scripts go in full.
      writeWords(call, queued, true, out);
    }
    call.repliesDue = body.size() + 1;
    writeCommand(call, out);
  }

  private void writeCommand(Call<?> call, ByteBuf out) {
    writeCount(call.command, call.sentWithToken ? 2 : 0, out);
    if (writers != null && call.sentWithToken) {
      writers.writeToken(call, out.writeBytes(call.isResend() ? AGAIN : ONCE));
      out.writeShort(CRLF);
    }
    Script script = call.command.script();
    writeWords(call, call.command, script != null && isNew(script), out);
  }

  /** Takes the next reply to {@code call}. Returns its result, or null if more replies are due. */
  @Nullable Resp read(Call<?> call, Resp reply) {
    if (--call.repliesDue > 0) {
      if (firstError == null && reply instanceof Resp.Err error) {
        firstError = error;
      }
      return null;
    }
    Resp.Err cause = firstError;
    firstError = null;
    if (reply instanceof Resp.Err error) {
      if (error.code().equals("EXECABORT")) {
        return cause != null ? cause : refusalBehind(call, error);
      } else if (error.code().equals("NOSCRIPT")) {
        scriptsSent.clear();
      }
    }
    return reply;
  }

  /** A node that refuses EXEC itself, as it might any command, says so inside its EXECABORT. */
  private static Resp refusalBehind(Call<?> call, Resp.Err abort) {
    if (!abort.message().startsWith(ABORTED_BECAUSE)) {
      return abort;
    }
    Resp.Err reason = new Resp.Err(abort.message().substring(ABORTED_BECAUSE.length()));
    return Refusal.of(call, reason) == Refusal.NONE ? abort : reason;
  }

  /** Returns the result of a transaction whose MULTI was answered with this error. */
  static Resp unbegun(Call<?> call, Resp.Err error) {
    return call.isResend() && Refusal.of(call, error) == Refusal.NONE
        ? new Resp.Err("UNKNOWN an earlier send may have run; this one got: " + error.message())
        : error;
  }

  /** Sending the source first, rather than after NOSCRIPT, keeps a pipeline in order. */
  private boolean isNew(Script script) {
    if (scriptsSent.size() == MAX_SCRIPTS) {
      scriptsSent.clear();
    }
    return scriptsSent.add(script.sha1());
  }

  private static void writeCount(Command command, int extraWords, ByteBuf out) {
    int count = command.wordCount() + extraWords + (command.script() == null ? 0 : 2);
    if (count < 10) {
      out.writeInt('*' << 24 | ('0' + count) << 16 | CRLF);
    } else {
      out.writeBytes(ascii("*" + count + "\r\n"));
    }
  }

  private static void writeWords(Call<?> call, Command command, boolean withSource, ByteBuf out) {
    Script script = command.script();
    if (script != null) {
      writeWord((withSource ? "EVAL" : "EVALSHA") + (script.isReadOnly() ? "_RO" : ""), out);
      writeWord(withSource ? script.source() : script.sha1(), out);
    }
    command.writeWords(out, call.createdAt);
  }

  static void writeWord(String word, ByteBuf out) {
    RespEncoder.write(Resp.bulk(word), 2, out);
  }

  private static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }
}
