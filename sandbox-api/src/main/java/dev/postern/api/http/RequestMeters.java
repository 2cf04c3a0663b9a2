package dev.postern.api.http;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;
import org.jboss.resteasy.reactive.server.SimpleResourceInfo;

/** Times REST calls by the method that serves them. Quarkus's own labels quote the request. */
@Singleton
class RequestMeters {
  private static final String BEGUN = RequestMeters.class.getName();

  private final MeterRegistry registry;

  RequestMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  @ServerRequestFilter(priority = 0)
  void begin(ContainerRequestContext request) {
    request.setProperty(BEGUN, Timer.start(registry));
  }

  @ServerResponseFilter
  void end(
      ContainerRequestContext request,
      ContainerResponseContext response,
      SimpleResourceInfo matched) {
    if (request.getProperty(BEGUN) instanceof Timer.Sample sample) {
      String route = matched.getResourceClass().getSimpleName() + "." + matched.getMethodName();
      sample.stop(
          registry.timer(
              "postern.api.requests",
              "route",
              route,
              "status",
              Integer.toString(response.getStatus())));
    }
  }
}
