package example;

import io.holdfast.client.Codec;
import io.holdfast.client.HoldfastClient;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;

/** A cache in front of a database. Takes the cluster's URI. */
public final class CacheAside {
  /** What is cached, as JSON. */
  public record User(int id, String name) {}

  private final Connection database;
  private final HoldfastClient<User> cache;

  private CacheAside(Connection database, HoldfastClient<User> cache) {
    this.database = database;
    this.cache = cache;
  }

  User find(int id) {
    return cache.getOrLoad("user:" + id, Duration.ofMinutes(10), key -> select(id));
  }

  void save(User user) throws SQLException {
    try (var merge = database.prepareStatement("MERGE INTO users VALUES (?, ?)")) {
      merge.setInt(1, user.id());
      merge.setString(2, user.name());
      merge.executeUpdate();
    }
    cache.del("user:" + user.id());
  }

  private User select(int id) {
    System.out.println("reading user " + id + " from the database");
    try (var query = database.prepareStatement("SELECT name FROM users WHERE id = ?")) {
      query.setInt(1, id);
      var row = query.executeQuery();
      return new User(id, row.next() ? row.getString(1) : "nobody");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public static void main(String[] args) throws SQLException {
    try (var database = DriverManager.getConnection("jdbc:h2:mem:");
        var statement = database.createStatement();
        var client = HoldfastClient.connect(args[0])) {
      statement.execute("CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR)");
      var users = new CacheAside(database, client.withCodec(Codec.json(User.class)));
      for (String name : new String[] {"Ada", "Ada Lovelace"}) {
        users.save(new User(1, name));
        System.out.println(users.find(1));
        System.out.println(users.find(1));
      }
    }
  }
}
