package dev.postern.e2e;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Runs calls side by side. The common pool would run only as many as there are cores. */
final class Together {
  private Together() {}

  static <T> CompletableFuture<T> start(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, Thread::startVirtualThread);
  }

  static <T> List<T> get(List<Supplier<T>> calls) {
    return calls.stream().map(Together::start).toList().stream()
        .map(CompletableFuture::join)
        .toList();
  }
}
