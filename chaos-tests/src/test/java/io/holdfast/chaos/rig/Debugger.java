package io.holdfast.chaos.rig;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.BreakpointRequest;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.EventRequestManager;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Wedges a node on loopback: stops its data threads, while its control thread runs on. */
public final class Debugger {
  private static final String JAVA_OPTIONS = "HOLDFAST_JAVA_OPTS";
  private static final long LONGEST_WAIT_MILLIS = 90_000;

  private final int port = Ports.free();

  /** Starts a node that has ended, this once with a port for the debugger. */
  public Debugger(Program node) {
    this(node, "n");
  }

  private Debugger(Program node, String suspend) {
    node.environment()
        .put(
            JAVA_OPTIONS,
            "-agentlib:jdwp=transport=dt_socket,server=y,suspend=%s,address=127.0.0.1:%d"
                .formatted(suspend, port));
    node.start();
    node.environment().remove(JAVA_OPTIONS);
  }

  /**
   * Starts a node that has ended, and returns once a thread has stopped at its nth call of a
   * method. It goes on when the result is closed.
   */
  public static AutoCloseable runUntil(Program node, Class<?> type, String method, int nth)
      throws InterruptedException {
    VirtualMachine machine = patiently().until(new Debugger(node, "y")::attach, _ -> true);
    EventRequestManager requests = machine.eventRequestManager();
    ClassPrepareRequest loading = requests.createClassPrepareRequest();
    loading.addClassFilter(type.getName());
    loading.enable();
    while (true) {
      EventSet events = Objects.requireNonNull(machine.eventQueue().remove(LONGEST_WAIT_MILLIS));
      for (Event event : events) {
        if (event instanceof BreakpointEvent) {
          return machine::dispose;
        } else if (event instanceof ClassPrepareEvent loaded) {
          BreakpointRequest stop =
              requests.createBreakpointRequest(
                  loaded.referenceType().methodsByName(method).getFirst().location());
          stop.addCountFilter(nth);
          stop.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
          stop.enable();
        }
      }
      events.resume();
    }
  }

  /** They go on when the result is closed. */
  public AutoCloseable stopDataThreads() throws IOException, IllegalConnectorArgumentsException {
    VirtualMachine node = attach();
    List<ThreadReference> workers =
        node.allThreads().stream().filter(thread -> thread.name().startsWith("worker")).toList();
    assertThat(workers).isNotEmpty();
    workers.forEach(ThreadReference::suspend);
    return node::dispose;
  }

  private VirtualMachine attach() throws IOException, IllegalConnectorArgumentsException {
    AttachingConnector connector =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(one -> one.name().equals("com.sun.jdi.SocketAttach"))
            .findAny()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = connector.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(Integer.toString(port));
    return connector.attach(arguments);
  }
}
