package dev.postern.peer;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.tls.CertificateUpdatedEvent;
import io.quarkus.tls.TlsConfigurationRegistry;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.jboss.logging.Logger;

/** Puts a renewed certificate to use, and complains of one that nobody has renewed. */
@Singleton
class Renewal {
  private static final Logger LOG = Logger.getLogger(Renewal.class);
  private static final String SERVER = "peer";
  private static final Duration WARNING = Duration.ofDays(30);

  private final OwnCertificate certificate;
  private final TlsConfigurationRegistry servers;
  private final Event<CertificateUpdatedEvent> updates;
  private String complaint = "";

  Renewal(
      OwnCertificate certificate,
      TlsConfigurationRegistry servers,
      Event<CertificateUpdatedEvent> updates) {
    this.certificate = certificate;
    this.servers = servers;
    this.updates = updates;
  }

  void start(@Observes StartupEvent start, MeterRegistry registry) {
    Gauge.builder("postern.certificate.end.seconds", () -> certificate.end().getEpochSecond())
        .register(registry);
  }

  @Scheduled(every = "5s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  void check() {
    String fault;
    try {
      if (certificate.reload()) {
        var server = servers.get(SERVER).orElseThrow();
        server.reload();
        updates.fire(new CertificateUpdatedEvent(SERVER, server));
        LOG.infof("Took a new certificate, which ends at %s", certificate.end());
      }
      fault = nearness(certificate.end());
    } catch (IOException e) {
      fault = "The certificate in use is kept: " + e.getMessage();
    }
    if (!fault.isEmpty() && !fault.equals(complaint)) {
      LOG.warn(fault);
    }
    complaint = fault;
  }

  /** Changes once a day. */
  private static String nearness(Instant end) {
    Duration left = Duration.between(Instant.now(), end);
    if (left.compareTo(WARNING) > 0) {
      return "";
    }
    return left.isNegative()
        ? "The certificate in POSTERN_TLS_DIR ended at "
            + end
            + ": no peer accepts this service until it is renewed"
        : "The certificate in POSTERN_TLS_DIR ends in under "
            + (left.toDays() + 1)
            + " days: renew it";
  }
}
