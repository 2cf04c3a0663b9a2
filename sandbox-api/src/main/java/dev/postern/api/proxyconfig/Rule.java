package dev.postern.api.proxyconfig;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.postern.proto.HeaderRule;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which requests get which headers; or, with a type, the credentials of a cloud. */
@RegisterForReflection
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Rule(
    String name,
    @Nullable String type,
    @Nullable String description,
    boolean enabled,
    List<String> matchHosts,
    List<String> matchPaths,
    List<String> matchMethods,
    List<String> matchHeaders,
    @Nullable String matchScheme,
    @Nullable Integer matchPort,
    boolean allowCleartext,
    List<ConfigHeader> headers,
    Map<String, String> envVars,
    @Nullable Aws aws,
    @Nullable Gcp gcp,
    List<String> alsoSignHosts,
    List<String> allowCredentialActions) {

  HeaderOwner owner() {
    return new HeaderOwner.OfRule(name, enabled, matchHosts);
  }

  /** Its headers, or its cloud's credentials. */
  List<ConfigHeader> values() {
    return aws != null ? aws.secrets() : gcp != null ? List.of(gcp.secret()) : headers;
  }

  HeaderRule compile() {
    return HeaderRule.newBuilder()
        .setName(name)
        .addAllMatchHosts(matchHosts)
        .addAllMatchPaths(matchPaths)
        .addAllMatchMethods(matchMethods)
        .addAllMatchHeaders(matchHeaders)
        .setMatchHttpsOnly(matchScheme != null)
        .setMatchPort(matchPort == null ? 0 : matchPort)
        .setAllowCleartext(allowCleartext)
        .addAllHeaders(headers.stream().map(header -> header.compile(owner())).toList())
        .build();
  }
}
