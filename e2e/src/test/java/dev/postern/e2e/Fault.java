package dev.postern.e2e;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Something that goes wrong with one service, for a while. */
record Fault(Kind kind, String service) {
  enum Kind {
    KILL,
    TERMINATE,
    FREEZE,
    CUT_OFF,
    SEAL
  }

  static final List<Fault> ALL =
      Stream.of(
              Stack.SERVICES.stream().map(service -> new Fault(Kind.KILL, service)),
              Stack.OWN.stream().map(service -> new Fault(Kind.TERMINATE, service)),
              Stream.of("postgres", "vault", "secrets-service", "sandbox-api")
                  .map(service -> new Fault(Kind.FREEZE, service)),
              Stack.OWN.stream().map(service -> new Fault(Kind.CUT_OFF, service)),
              Stream.of(new Fault(Kind.SEAL, "vault")))
          .flatMap(faults -> faults)
          .toList();

  /** Whether the service gets a new process. */
  boolean ends(String name) {
    return service.equals(name) && (kind == Kind.KILL || kind == Kind.TERMINATE);
  }

  /** Returns once it is over. */
  void strike(Stack stack, Duration length) {
    Runnable mend =
        switch (kind) {
          case KILL -> after(() -> stack.kill(service), stack::up);
          case TERMINATE -> after(() -> stack.terminate(service).join(), stack::up);
          case FREEZE ->
              after(() -> stack.signal(service, "STOP"), () -> stack.signal(service, "CONT"));
          case CUT_OFF -> Cut.dropping(stack, service)::close;
          case SEAL ->
              after(
                  () -> stack.vault(stack.vaultRootToken(), "operator", "seal").output(),
                  stack::up);
        };
    pause(length);
    mend.run();
  }

  static void pause(Duration length) {
    Instant end = Instant.now().plus(length);
    await().forever().pollInSameThread().until(() -> Instant.now().isAfter(end));
  }

  private static Runnable after(Runnable harm, Runnable mend) {
    harm.run();
    return mend;
  }
}
