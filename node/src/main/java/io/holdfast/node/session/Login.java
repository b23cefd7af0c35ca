package io.holdfast.node.session;

import io.holdfast.node.acl.User;
import io.holdfast.node.acl.Users;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Sightings;
import org.jspecify.annotations.Nullable;

/** Who a client is, and so what it may do. */
public final class Login {
  private final Session.Link link;
  private boolean authenticated;
  private boolean mayRunInternal;
  private @Nullable User user;

  private Sightings.Visit visit = Sightings.Visit.NONE;

  Login(Session.Link link) {
    this.link = link;
  }

  /** Returns false, and changes nothing, if the pair is wrong or the user is off. */
  public boolean attempt(Users users, String name, byte[] password, Credentials credentials) {
    if (!users.admits(name, password, credentials)) {
      return false;
    }
    user = name.equals(Users.DEFAULT) ? null : users.named(name);
    authenticated = true;
    end();
    visit = credentials.noteLogin(host(), name.equals(Users.DEFAULT), password);
    return true;
  }

  private String host() {
    String address = link.remoteAddress();
    return address
        .substring(0, Math.max(0, address.lastIndexOf(':')))
        .replace("[", "")
        .replace("]", "");
  }

  /** The client has gone, or is about to be someone else. */
  void end() {
    visit.end();
    visit = Sightings.Visit.NONE;
  }

  /** Goes back to the default user, who may or may not have to log in. */
  public void reset(boolean needsNoPassword) {
    end();
    user = null;
    authenticated = needsNoPassword;
  }

  /** For a link, whose sender has checked its client's password. Null is the default user. */
  public void actAs(@Nullable User forwarded) {
    user = forwarded;
  }

  /** For a front end that chooses each command itself, or takes it from another node. */
  public void allowInternalCommands() {
    mayRunInternal = true;
  }

  public boolean mayRunInternal() {
    return mayRunInternal;
  }

  public boolean isAuthenticated() {
    return authenticated;
  }

  /** Null for the default user. */
  public @Nullable User user() {
    return user;
  }

  public String userName() {
    User known = user;
    return known == null ? Users.DEFAULT : known.name();
  }
}
