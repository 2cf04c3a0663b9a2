package dev.postern.node.proxy.credential;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.postern.node.proxy.mask.Needles;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the secrets inside a header's value, which a server may echo without the rest. */
final class BareSecrets {
  private static final Pattern SCHEME = Pattern.compile("([A-Za-z][\\w-]{0,31}) +(\\S+)");

  /** What GitHub takes as the password when the user is the token. */
  private static final String NO_PASSWORD = "x-oauth-basic";

  private static final int MIN_COOKIE_LENGTH = 16;

  private BareSecrets() {}

  /** The whole value is among them only if masking the others would not spoil it. */
  static Stream<String> in(String value) {
    Matcher scheme = SCHEME.matcher(value);
    if (!scheme.matches()) {
      Stream<String> cookies =
          Splitter.on("; ")
              .splitToStream(value)
              .filter(pair -> pair.matches("[\\w.-]+=[^=].*"))
              .map(pair -> pair.substring(pair.indexOf('=') + 1));
      return Stream.concat(
          Stream.of(value), cookies.filter(cookie -> cookie.length() >= MIN_COOKIE_LENGTH));
    }
    String token = scheme.group(2);
    Stream<String> bare = Stream.of(token.length() < Needles.MIN_LENGTH ? value : token);
    return scheme.group(1).equalsIgnoreCase("Basic") ? Stream.concat(bare, login(token)) : bare;
  }

  /** The password; or the user, where services take a key as that. */
  private static Stream<String> login(String token) {
    try {
      String[] login = new String(Base64.getDecoder().decode(token), UTF_8).split(":", 2);
      String password = login[login.length - 1];
      boolean keyIsUser = password.length() <= 1 || password.equals(NO_PASSWORD);
      return Stream.of(keyIsUser ? login[0] : password, String.join(":", login));
    } catch (IllegalArgumentException notBase64) {
      return Stream.empty();
    }
  }
}
