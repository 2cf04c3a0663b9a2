package dev.postern.api.proxyconfig;

import dev.postern.api.http.ApiError;
import dev.postern.api.http.Field;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * The opaque values that were sent empty, to keep what is stored. Whoever may change a config may
 * not know them, so a kept value never goes anywhere new.
 */
public final class KeptValues {
  private final Map<String, Field> byHandle = new LinkedHashMap<>();

  void add(String handle, Field at) {
    byHandle.putIfAbsent(handle, at);
  }

  public boolean isEmpty() {
    return byHandle.isEmpty();
  }

  Set<String> handles() {
    return byHandle.keySet();
  }

  /** For when the config names a value that Vault does not have. */
  public ApiError lost() {
    return byHandle.values().iterator().next().invalid("is no longer stored: send the value again");
  }

  /** Refuses a value that {@code stored} lacks, or that {@code next} sends somewhere new. */
  void check(ProxyConfig stored, ProxyConfig next) {
    Map<String, Rule> before = stored.rulesByHandle();
    Map<String, Rule> after = next.rulesByHandle();
    Set<String> ofCallbacks = stored.callbackHandles();
    var reaches = new IdentityHashMap<Rule, Reach>();
    byHandle.forEach((handle, at) -> {
      Rule was = before.get(handle);
      Rule is = after.get(handle);
      if (was != null && is != null) {
        var widening =
            reaches.computeIfAbsent(is, Reach::of).beyond(reaches.computeIfAbsent(was, Reach::of));
        if (widening.isPresent()) {
          throw at.invalid(
              "the stored value would now go " + widening.get() + ": send the value again");
        }
      } else if (!ofCallbacks.contains(handle)) {
        throw at.invalid(
            "is required, since this sandbox stores none for this header under this rule name or"
                + " callback URL: send the value again");
      }
    });
  }
}
