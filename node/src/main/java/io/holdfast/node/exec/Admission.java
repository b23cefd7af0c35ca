package io.holdfast.node.exec;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.state.AgreedLevel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * What decides whether this node may run a command now: its role and lease, its slots, the format
 * level, and a script that is busy.
 */
public final class Admission {
  private final List<Runnable> slotListeners = new CopyOnWriteArrayList<>();
  private final AgreedLevel level = new AgreedLevel();

  private final ClientPause pause = new ClientPause();
  private volatile ServingState servingState = ServingState.SHUT;
  private volatile SlotTable slots = SlotTable.WHOLE;
  private volatile @Nullable String busyError;

  Admission() {}

  public ServingState servingState() {
    return servingState;
  }

  public void setServingState(ServingState state) {
    servingState = state;
  }

  public AgreedLevel level() {
    return level;
  }

  public ClientPause pause() {
    return pause;
  }

  /** Read it under the command's locks. */
  public SlotTable slots() {
    return slots;
  }

  /** The caller holds every partition. */
  public void setSlots(SlotTable table) {
    slots = table;
    slotListeners.forEach(Runnable::run);
  }

  /** Runs the listener after each change to {@link #slots}, with every partition held. */
  public void onSlotsChange(Runnable listener) {
    slotListeners.add(listener);
  }

  /** While there is one, this error answers every command but those that {@code ALLOW_BUSY}. */
  public void setBusyError(@Nullable String error) {
    busyError = error;
  }

  @Nullable String busyError() {
    return busyError;
  }
}
