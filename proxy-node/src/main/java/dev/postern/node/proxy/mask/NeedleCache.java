package dev.postern.node.proxy.mask;

import dev.postern.policy.Secret;
import java.util.LinkedHashMap;
import java.util.List;

/** One sandbox's needles, made when a host is first called. For one event loop. */
public final class NeedleCache {
  private static final int MAX_ENTRIES = 64;

  /** Secrets compare by identity, so a new value is a new key. */
  private final LinkedHashMap<List<Secret>, Needles> recent = new LinkedHashMap<>(4, 0.75f, true);

  public Needles of(List<Secret> secrets) {
    Needles needles = recent.computeIfAbsent(secrets, Needles::new);
    if (recent.size() > MAX_ENTRIES) {
      recent.pollFirstEntry();
    }
    return needles;
  }

  public void clear() {
    recent.clear();
  }
}
