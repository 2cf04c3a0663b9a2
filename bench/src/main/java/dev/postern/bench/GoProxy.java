package dev.postern.bench;

import dev.postern.e2e.Result;
import java.util.stream.Stream;

/** Go's {@code httputil.ReverseProxy}, loaded from beside it. */
final class GoProxy implements Proxy {
  private final Lab lab;
  private final Server server;

  GoProxy(Lab lab) {
    this.lab = lab;
    String origin = lab.world().internet().address(Lab.ORIGIN);
    server = Server.go(lab.world(), "go.test", "proxy", Lab.ORIGIN, origin);
  }

  @Override
  public Result load(String arguments) {
    return lab.loadAt(server.address(), arguments);
  }

  @Override
  public Stream<ProcessHandle> processes() {
    return Stream.of(server.process().toHandle());
  }
}
