package dev.postern.api.database;

import com.google.common.base.Throwables;
import dev.postern.peer.Dependency;
import io.quarkus.flyway.FlywayConfigurationCustomizer;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.inject.Singleton;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import org.eclipse.microprofile.config.ConfigProvider;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jspecify.annotations.Nullable;

/** Waits for the database before the migrations. Flyway would wait on a wrong password too. */
@Singleton
class DatabaseWait implements FlywayConfigurationCustomizer {
  private static final String URL = "QUARKUS_DATASOURCE_JDBC_URL";

  @Override
  public void customize(FluentConfiguration flyway) {
    // The pool would quote it, with any password that it holds.
    String url = ConfigProvider.getConfig().getValue("quarkus.datasource.jdbc.url", String.class);
    if (!url.matches("jdbc:postgresql://[^/@?]+/[^/?]+(\\?.*)?")) {
      throw new ConfigurationException(
          URL + ": write jdbc:postgresql://HOST[:PORT]/DATABASE[?OPTIONS]");
    }
    Dependency.await("the database", URL, () -> outage(flyway.getDataSource()));
    // Not the pool, whose time limits a migration may outlast.
    flyway.dataSource(url, credential("username"), credential("password"));
  }

  private static @Nullable String credential(String name) {
    return ConfigProvider.getConfig()
        .getOptionalValue("quarkus.datasource." + name, String.class)
        .orElse(null);
  }

  private static Optional<String> outage(DataSource database) {
    try (var _ = database.getConnection()) {
      return Optional.empty();
    } catch (SQLException e) {
      String state = String.valueOf(e.getSQLState());
      // Not listening, starting or stopping, or out of connections.
      boolean passing = e.getSQLState() == null || state.matches("0800[16]|57P0.|53300");
      if (state.startsWith("28")) {
        throw wrong("QUARKUS_DATASOURCE_USERNAME or QUARKUS_DATASOURCE_PASSWORD", e);
      }
      if (!passing || Throwables.getRootCause(e) instanceof GeneralSecurityException) {
        throw wrong(URL, e);
      }
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private static ConfigurationException wrong(String setting, SQLException refusal) {
    return new ConfigurationException(setting + ": " + refusal.getMessage());
  }
}
