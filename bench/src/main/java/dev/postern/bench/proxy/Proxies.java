package dev.postern.bench.proxy;

import static java.util.Objects.requireNonNull;

import dev.postern.bench.lab.Lab;
import dev.postern.bench.lab.Origin;
import dev.postern.e2e.Stack;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The contestants, by name. */
public final class Proxies {
  private static final @Nullable String BASELINE = System.getenv("BASELINE");

  private Proxies() {}

  public static Set<String> names() {
    var names =
        new LinkedHashSet<>(List.of("jvm", "native", "baseline", "nginx", "go", "mitmproxy"));
    names.removeIf(name ->
        (name.equals("native") && !Stack.NATIVE) || (name.equals("baseline") && BASELINE == null));
    return names;
  }

  /** Those of the plan that can do this origin's job, but for the ones named. */
  static Map<String, Proxy> to(Lab lab, Origin origin, String... without) {
    var proxies = new LinkedHashMap<String, Proxy>();
    for (String name : names()) {
      if (lab.plan().proxies().contains(name) && !List.of(without).contains(name)) {
        proxies.put(name, start(lab, name, origin));
      }
    }
    return proxies;
  }

  private static Proxy start(Lab lab, String name, Origin origin) {
    return switch (name) {
      case "nginx" -> Peer.nginx(lab, origin);
      case "go" -> Peer.go(lab, origin);
      case "mitmproxy" -> Peer.mitmproxy(lab, origin);
      case "baseline" ->
          new PosternProxy(
              lab, lab.stack(name, Path.of(requireNonNull(BASELINE)).toAbsolutePath()), origin);
      default -> new PosternProxy(lab, lab.stack(name, Stack.CHECKOUT), origin);
    };
  }
}
