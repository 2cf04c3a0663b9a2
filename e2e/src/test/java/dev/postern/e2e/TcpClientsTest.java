package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Protocols other than HTTP work by host name, with their own TLS and host keys. */
class TcpClientsTest extends EndToEnd {
  @RegisterExtension final Servers servers = new Servers(world);

  @Test
  void theDatabaseExampleOpensPostgresAndOneApiAndNothingElse() {
    String password = newSecret();
    servers.start("db.example.com", 5432, "\"$SOURCES\"/postgres.sh", Map.of("PASSWORD", password));
    internet.https("api.openai.com");
    Origin unlisted = internet.https("example.com");
    String psql =
        TestTools.script(
            """
            psql 'postgresql://analyst:%s@db.example.com/postgres?sslmode=verify-full&sslrootcert=system&channel_binding=require' \
              -Atc 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()'
            """
                .formatted(password));
    Box box = api.create(Examples.request("db-sandbox"));

    assertThat(box.run(psql).output()).isEqualTo("t");
    assertThat(box.status("https://api.openai.com")).isEqualTo(200);
    assertThat(box.status("https://example.com")).isEqualTo(403);
    assertThat(unlisted.connections()).isZero();
    assertThat(api.box().run(psql).stderr()).contains("connection to server at \"db.example.com\"");
  }

  @Test
  void sshSeesTheServersOwnHostKey() {
    Box box = boxAllowed("shell.test:2222");
    String publicKey = box.run("ssh-keygen -q -t ed25519 -N '' -f key && cat key.pub").output();
    String hostKey =
        servers
            .start("shell.test", 2222, "\"$SOURCES\"/sshd.sh", Map.of("PUBLIC_KEY", publicKey))
            .printed();
    String ssh =
        """
        echo '[shell.test]:2222 %s' >known
        echo hello | ssh -i key -o UserKnownHostsFile=known -o StrictHostKeyChecking=yes \
          -p 2222 guest@shell.test tr a-z A-Z
        """;

    assertThat(box.run(ssh.formatted(hostKey.strip())).output()).isEqualTo("HELLO");
    assertThat(box.run(ssh.formatted(publicKey)).stderr()).contains("Host key verification failed");
  }

  @Test
  void redisGivesBackTheBytesThatItWasGiven() {
    String password = newSecret();
    servers.start(
        "cache.test",
        6379,
        "redis-server --bind $ADDRESS --port $PORT --save '' --requirepass " + password,
        Map.of());
    String roundTrip =
        """
        export REDISCLI_AUTH=%s
        head -c 1M /dev/urandom >value
        redis-cli -h cache.test -x set key <value
        redis-cli -h cache.test -D '' get key | cmp - value
        """
            .formatted(password);

    assertThat(boxAllowed("cache.test:6379").run(TestTools.script(roundTrip)).output())
        .isEqualTo("OK");
  }

  private static Box boxAllowed(String entry) {
    return api.box("{\"access_control\": {\"allow_list\": [\"" + entry + "\"]}}");
  }
}
