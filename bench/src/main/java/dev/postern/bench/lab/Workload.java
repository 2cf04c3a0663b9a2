package dev.postern.bench.lab;

/** One measurement, which prints its own figures. */
public interface Workload {
  void run(Lab lab);
}
