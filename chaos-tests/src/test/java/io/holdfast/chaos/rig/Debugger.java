package io.holdfast.chaos.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Wedges a node on loopback: stops its data threads, while its control thread runs on. */
public final class Debugger {
  private static final String JAVA_OPTIONS = "HOLDFAST_JAVA_OPTS";

  private final int port = Ports.free();

  /** Starts a node that has ended, this once with a port for the debugger. */
  public Debugger(Program node) {
    node.environment()
        .put(
            JAVA_OPTIONS,
            "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:" + port);
    node.start();
    node.environment().remove(JAVA_OPTIONS);
  }

  /** They go on when the result is closed. */
  public AutoCloseable stopDataThreads() throws IOException, IllegalConnectorArgumentsException {
    AttachingConnector connector =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(one -> one.name().equals("com.sun.jdi.SocketAttach"))
            .findAny()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = connector.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(Integer.toString(port));
    VirtualMachine node = connector.attach(arguments);
    List<ThreadReference> workers =
        node.allThreads().stream().filter(thread -> thread.name().startsWith("worker")).toList();
    assertThat(workers).isNotEmpty();
    workers.forEach(ThreadReference::suspend);
    return node::dispose;
  }
}
