package dev.postern.bench;

import dev.postern.e2e.Result;
import java.util.Map;
import java.util.stream.Stream;

/** nginx, loaded from beside it, since a sandbox can reach nothing but through Postern. */
final class NginxProxy implements Proxy {
  private final Lab lab;
  private final Server nginx;

  NginxProxy(Lab lab) {
    this.lab = lab;
    String originAddress = lab.world().internet().address(Lab.ORIGIN);
    var values = Map.of("origin", Lab.ORIGIN, "origin-address", originAddress);
    nginx = Nginx.start(lab.world(), "nginx.test", "proxy.conf", values);
  }

  @Override
  public Result load(String arguments) {
    return lab.loadAt(nginx.address(), arguments);
  }

  @Override
  public Stream<ProcessHandle> processes() {
    return nginx.process().descendants();
  }
}
