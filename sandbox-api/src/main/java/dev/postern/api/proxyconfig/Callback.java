package dev.postern.api.proxyconfig;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.postern.proto.CallbackRule;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A callback: which URL the proxy asks for the headers of which hosts. */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Callback(
    @Nullable String description,
    List<String> matchHosts,
    String url,
    List<ConfigHeader> requestHeaders,
    int ttlSeconds,
    boolean fullRequest,
    boolean allowCleartext) {

  HeaderOwner owner() {
    return new HeaderOwner.OfCallback(url);
  }

  CallbackRule compile() {
    return CallbackRule.newBuilder()
        .addAllMatchHosts(matchHosts)
        .setUrl(url)
        .addAllRequestHeaders(requestHeaders.stream().map(each -> each.compile(owner())).toList())
        .setTtlSeconds(ttlSeconds)
        .setFullRequest(fullRequest)
        .setAllowCleartext(allowCleartext)
        .build();
  }
}
