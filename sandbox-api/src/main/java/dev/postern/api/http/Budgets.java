package dev.postern.api.http;

import jakarta.inject.Singleton;

/** This replica's memory for large calls. Each {@link Allowance} draws on it. */
@Singleton
class Budgets {
  /** However small the heap is, the largest body can arrive. */
  final Budget arriving = new Budget(Math.max(24 << 20, Runtime.getRuntime().maxMemory() / 8));

  final Budget working = new Budget(Runtime.getRuntime().maxMemory() / 2);
}
