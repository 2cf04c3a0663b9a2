package dev.postern.node.proxy.mask;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** The ways in which a server may write a secret that it echoes. */
final class Forms {
  /** The characters that one kind of encoder escapes, and how. */
  private record Escaping(IntPredicate which, IntFunction<String> how) {
    String apply(String text) {
      var escaped = new StringBuilder();
      text.chars()
          .forEach(c -> escaped.append(which.test(c) ? how.apply(c) : Character.toString(c)));
      return escaped.toString();
    }
  }

  private static final List<Escaping> ESCAPINGS = new ArrayList<>();

  static {
    // URLs: RFC 3986, Python's quote, encodeURIComponent, a form, and every symbol.
    for (String spared : List.of("-_.~", "-_.~/", "-_.~!*'()", "-_.*", "")) {
      IntPredicate which = c -> !isAlphanumeric(c) && spared.indexOf(c) < 0;
      ESCAPINGS.add(new Escaping(which, "%%%02X"::formatted));
      ESCAPINGS.add(new Escaping(which, "%%%02x"::formatted));
      ESCAPINGS.add(new Escaping(which, c -> c == ' ' ? "+" : "%%%02X".formatted(c)));
    }
    // JSON: the least, PHP's slashes, and the HTML-safe sets of Go, Gson and .NET.
    ESCAPINGS.add(new Escaping(anyOf("\"\\"), c -> "\\" + (char) c));
    ESCAPINGS.add(new Escaping(anyOf("\"\\/"), c -> "\\" + (char) c));
    ESCAPINGS.add(new Escaping(anyOf("\"\\<>&"), c -> json(c, "\"\\", "\\u%04x")));
    ESCAPINGS.add(new Escaping(anyOf("\"\\<>&='"), c -> json(c, "\"\\", "\\u%04x")));
    ESCAPINGS.add(new Escaping(anyOf("\"\\<>&+'`"), c -> json(c, "\\", "\\u%04X")));
    // XML
    Map<Character, String> entities = Map.of('&', "&amp;", '<', "&lt;", '>', "&gt;", '"', "&quot;");
    ESCAPINGS.add(new Escaping(anyOf("&<>\""), c -> entities.getOrDefault((char) c, "")));
  }

  private Forms() {}

  /** Each is text with one character for each byte. */
  static Set<String> of(byte[] secret) {
    String text = new String(secret, ISO_8859_1);
    var forms = new LinkedHashSet<>(List.of(text));
    ESCAPINGS.forEach(escaping -> forms.add(escaping.apply(text)));
    for (int lead = 0; lead < 3; lead++) {
      String base64 = base64(secret, lead);
      forms.addAll(
          List.of(base64, base64.replace('+', '-').replace('/', '_'), base64.replace("/", "\\/")));
    }
    return forms;
  }

  /**
   * The characters that don't depend on its neighbours, when that many bytes of a group lead it.
   */
  private static String base64(byte[] secret, int lead) {
    String whole = Base64.getEncoder().encodeToString(Bytes.concat(new byte[lead], secret));
    return whole.substring(Math.ceilDiv(lead * 4, 3), (lead + secret.length) * 4 / 3);
  }

  private static String json(int c, String byBackslash, String format) {
    return byBackslash.indexOf(c) >= 0 ? "\\" + (char) c : format.formatted(c);
  }

  private static IntPredicate anyOf(String characters) {
    return c -> characters.indexOf(c) >= 0;
  }

  private static boolean isAlphanumeric(int c) {
    return c < 0x80 && Character.isLetterOrDigit(c);
  }
}
