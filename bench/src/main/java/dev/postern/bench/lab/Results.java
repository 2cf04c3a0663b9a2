package dev.postern.bench.lab;

import static java.util.stream.Collectors.joining;

import dev.postern.e2e.Host;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The figures of Postern beside its peers. After each, it writes their table and their chart. */
public final class Results {
  static final List<String> COLUMNS = List.of("jvm", "native", "nginx", "go", "mitmproxy");

  private final Path dir;
  private final List<Figure> figures = new ArrayList<>();

  public Results(Path dir) {
    this.dir = dir;
  }

  public void add(Figure figure) {
    figure.print(List.of("nginx", "go", "baseline"));
    figures.add(figure);
    Host.write(dir.resolve("results.md"), table());
    Host.write(dir.resolve("performance.svg"), Chart.of(figures));
  }

  private String table() {
    var head = new ArrayList<>(List.of("Workload"));
    head.addAll(COLUMNS);
    head.addAll(List.of("jvm / nginx", "jvm / go"));
    return row(head)
        + row(Collections.nCopies(head.size(), "---"))
        + figures.stream().map(Results::row).collect(joining());
  }

  private static String row(Figure figure) {
    var cells = new ArrayList<>(List.of(figure.title() + ", " + figure.unit()));
    for (String name : COLUMNS) {
      Samples samples = figure.samples().get(name);
      cells.add(
          samples == null
              ? ""
              : "%,.0f ±%.0f%%".formatted(samples.median(), samples.spread() * 100));
    }
    for (String peer : List.of("nginx", "go")) {
      cells.add(figure.ratio("jvm", peer).map(ratio -> ratio.summary("%.2f")).orElse(""));
    }
    return row(cells);
  }

  private static String row(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
