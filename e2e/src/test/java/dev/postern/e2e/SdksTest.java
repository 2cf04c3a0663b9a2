package dev.postern.e2e;

import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unmodified clients of the hosted service work, given our endpoint and key. */
class SdksTest extends EndToEnd {
  @ParameterizedTest
  @ValueSource(strings = {"lifecycle", "commands", "without-ws", "files", "refusals"})
  void javaScript(String subject) {
    Clients.javaScript(subject + ".js", Map.of());
  }

  @Test
  @Tag("full")
  void javaScriptWhileTheNodeHangsAndDies() {
    try {
      Clients.javaScript("outage.js", Map.of("NODE_PID", Long.toString(stack.pid("proxy-node"))));
    } finally {
      stack.up();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void pythonWithAndWithoutWebSockets(String installed) {
    Clients.python("python_sdk.py", Map.of("WEBSOCKETS", installed));
  }
}
