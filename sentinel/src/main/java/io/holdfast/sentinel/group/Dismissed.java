package io.holdfast.sentinel.group;

import java.io.IOException;

/** This sentinel is no member of its group any more, and cannot become one on its directory. */
public final class Dismissed extends IOException {
  private static final long serialVersionUID = 1;

  Dismissed(String why) {
    super(why + "; to join again, start it on an empty --dir");
  }
}
