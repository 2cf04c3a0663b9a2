package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Allow and deny lists, as a sandbox meets them. */
class AccessControlTest extends EndToEnd {
  private final Origin allowed = internet.https("a.other.test");
  private final Origin denied = internet.https("denied.test");

  private static Box box(String list, String... entries) {
    return api.box(
        JsonObject.of("access_control", JsonObject.of(list, JsonArray.of((Object[]) entries)))
            .encode());
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.other.test", "*.other.test", "~a\\.oth.*", " A.Other.Test.:443 "})
  void anAllowListOpensWhatItNamesAndExplainsTheRest(String entry) {
    Box box = box("allow_list", entry);

    assertThat(box.status("https://a.other.test")).isEqualTo(200);
    for (String request :
        List.of(
            "--http1.1 https://denied.test", "--http2 https://denied.test", "http://denied.test")) {
      assertThat(box.run("curl -i " + request).output())
          .contains(
              " 403",
              "proxy-status: postern; error=http_request_denied",
              "the entry \"denied.test\" would allow it");
    }
    assertThat(denied.connections()).isZero();
  }

  @Test
  void anEmptyAllowListClosesEverything() {
    Box box = box("allow_list");

    assertThat(box.status("https://a.other.test")).isEqualTo(403);
    assertThat(box.status("https://" + internet.address("a.other.test"))).isEqualTo(403);
    assertThat(allowed.connections()).isZero();
  }

  @Test
  void aDenyListHoldsForANameWhateverAddressIsAskedForIt() {
    Box box = box("deny_list", "denied.test");
    String address = internet.address("denied.test");

    assertThat(box.status("https://a.other.test")).isEqualTo(200);
    assertThat(box.run("curl https://denied.test").output())
        .contains("denied by the entry \"denied.test\"");
    assertThat(box.status("https://denied.test --connect-to ::" + address + ":")).isEqualTo(403);
    assertThat(box.status("http://" + address + " -H 'Host: denied.test'")).isEqualTo(403);
    assertThat(box.status("-6 https://denied.test")).isZero();
    assertThat(denied.connections()).isZero();
  }

  @Test
  void aDeniedRangeHoldsForTheNamesThatResolveIntoIt() {
    Box box = box("deny_list", internet.address("denied.test") + "/32");

    assertThat(box.status("https://denied.test")).isEqualTo(403);
    assertThat(box.status("https://a.other.test")).isEqualTo(200);
    assertThat(denied.connections()).isZero();
  }

  @Test
  void aDeniedHostInNoProxyGetsAnAlertRatherThanOurCertificate() {
    Box box =
        api.box(
            """
            {"access_control": {"deny_list": ["denied.test"]}, "no_proxy": ["denied.test"]}
            """);

    assertThat(box.run("curl https://denied.test").stderr()).contains("alert access denied");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "denied.test\0.other.test",
        "denied.test%00.other.test",
        "denied.test\r.other.test"
      })
  void aNameWithAHiddenEndMatchesNoGlob(String name) {
    Origin clear = internet.http("a.other.test", 80);
    Box box = box("allow_list", "*.other.test");

    assertThat(Wire.http(box, "a.other.test").send("GET / HTTP/1.1\nHost: " + name + "\n\n"))
        .startsWith("HTTP/1.1 400");
    Result lookUp =
        box.python(
            """
            import socket
            s = socket.socket(type=socket.SOCK_DGRAM); s.settimeout(20)
            for labels in bytes.fromhex('%s').split(b'.'), [b'good', b'test']:
                name = b''.join(bytes([len(label)]) + label for label in labels)
                s.sendto(b'\\0\\1\\1\\0\\0\\1' + bytes(6) + name + b'\\0\\0\\1\\0\\1', ('198.18.0.1', 53))
            while not (reply := s.recv(512))[7]: pass
            print(reply[13:17].decode())
            """
                .formatted(HexFormat.of().formatHex(name.getBytes(UTF_8))));
    assertThat(lookUp.output()).as("the first name that got an address").isEqualTo("good");
    assertThat(clear.connections()).isZero();
  }

  @Test
  void aRuleCoversAnotherPortOnceTheListOpensIt() {
    Origin origin = internet.https("api.test", options -> options.setPort(8443));
    String config =
        """
        {"rules": [{"name": "r", "match_hosts": ["api.test:8443"], "headers": [{"name": "X-Key", "type": "opaque", "value": "real"}]}],
         "access_control": %s}
        """;

    assertThat(api.box(config.formatted("null")).status("https://api.test:8443")).isZero();
    Box box = api.box(config.formatted("{\"allow_list\": [\"api.test:8443\"]}"));
    assertThat(box.status("http://api.test:8443")).isEqualTo(403);
    assertThat(box.status("https://api.test:8443")).isEqualTo(200);

    assertThat(origin.onlyRequest().header("X-Key")).isEqualTo("real");
  }

  @Test
  void ipv6IsReachedByNameAndByAddressAndADeadAddressIsPassedOver() {
    Host.run("ip", "route", "replace", "local", "2001:db8:1::/64", "dev", "lo").output();
    Host.run("sysctl", "-w", "net.ipv6.ip_nonlocal_bind=1").output();
    Host.run(
            "nft",
            "add table inet dead; add chain inet dead in { type filter hook input priority 0; }; add rule inet dead in ip6 daddr 2001:db8:1::dead drop; add rule inet dead in ip daddr 203.0.113.252 drop")
        .output();
    internet.point("six.test", "2001:db8:1::6");
    internet.point("dead-six.test", internet.address("dead-six.test"), "2001:db8:1::dead");
    Origin six = internet.http("six.test", 80);
    internet.http("dead-six.test", 80);
    internet.point("dead-four.test", "203.0.113.252", "2001:db8:1::6");
    Box box = box("allow_list", "*", "2001:db8:1::/120");

    assertThat(box.run("curl -fg six.test '[2001:db8:1::6]' dead-six.test dead-four.test").output())
        .isEqualTo("okokokok");
    assertThat(box.status("-g '[2001:db8:1::1:6]'")).isEqualTo(403);
    assertThat(six.requests()).hasSize(3);
  }
}
