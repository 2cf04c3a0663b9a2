package dev.postern.bench.lab;

import java.util.List;
import java.util.Map;

/** Draws each workload's proxies as bars, in proportion to nginx's. */
final class Chart {
  private static final Map<String, String> COLOURS =
      Map.of(
          "jvm",
          "#0b5cad",
          "native",
          "#7db8ec",
          "nginx",
          "#555555",
          "go",
          "#e69f00",
          "mitmproxy",
          "#cc79a7");
  private static final int LEFT = 300;
  private static final int TOP = 64;
  private static final int WIDTH = 860;
  private static final int BAR = 9;
  private static final int GROUP = BAR * (Results.COLUMNS.size() + 1);
  private static final int PIXELS_FOR_NGINX = 200;
  private static final double LONGEST = 2.5;

  private Chart() {}

  static String of(List<Figure> all) {
    List<Figure> figures =
        all.stream().filter(each -> each.samples().containsKey("nginx")).toList();
    int height = TOP + figures.size() * GROUP;
    var svg =
        new StringBuilder(
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
            <rect width="100%%" height="100%%" fill="white"/>
            <text x="12" y="22" font-size="14">Speed as a multiple of nginx's: work per CPU-second, or nginx's added delay over ours. Longer is better.</text>
            """
                .formatted(WIDTH, height));
    for (int column = 0; column < Results.COLUMNS.size(); column++) {
      String name = Results.COLUMNS.get(column);
      String label = column < 2 ? "Postern, " + name : name;
      svg.append(bar(name, 12 + column * 130, 38, 14, label, 12));
      for (int row = 0; row < figures.size(); row++) {
        svg.append(bar(figures.get(row), name, TOP + row * GROUP + column * BAR));
      }
    }
    for (int row = 0; row < figures.size(); row++) {
      svg.append(
          "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n"
              .formatted(LEFT - 8, TOP + row * GROUP + GROUP / 2, figures.get(row).title()));
    }
    return svg + "</svg>\n";
  }

  private static String bar(Figure figure, String name, int y) {
    if (!figure.samples().containsKey(name)) {
      return "";
    }
    double ratio = figure.ratio(name, "nginx").map(Samples::median).orElse(1.0);
    double speed = figure.isDelay() ? 1 / ratio : ratio;
    int length = (int) Math.ceil(Math.clamp(speed, 0, LONGEST) * PIXELS_FOR_NGINX);
    return bar(name, LEFT, y, length, "%.2f".formatted(speed), BAR);
  }

  private static String bar(String name, int x, int y, int length, String label, int fontSize) {
    return "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/><text x=\"%d\" y=\"%d\" font-size=\"%d\">%s</text>\n"
        .formatted(
            x, y, length, BAR - 1, COLOURS.get(name), x + length + 4, y + BAR - 1, fontSize, label);
  }
}
