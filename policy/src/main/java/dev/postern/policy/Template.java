package dev.postern.policy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A header value that refers to workspace secrets, such as {@code Bearer {OPENAI_API_KEY}}. */
public record Template(String text) {
  private static final Pattern REFERENCE = Pattern.compile("\\{ *(" + SecretKey.SYNTAX + ") *\\}");
  private static final Pattern OTHER_SYNTAX = Pattern.compile("[${]" + REFERENCE.pattern());

  public Template {
    if (!REFERENCE.matcher(text).find()) {
      throw new InvalidInput(
          "it names no workspace secret: write one as {KEY}, or use the type \"opaque\"");
    }
    if (OTHER_SYNTAX.matcher(text).find()) {
      throw new InvalidInput("write a reference as {KEY}, with single braces and no '$'");
    }
  }

  public static Template parse(String text) {
    return new Template(HeaderValue.parse(text).text());
  }

  public Set<SecretKey> keys() {
    return REFERENCE
        .matcher(text)
        .results()
        .map(reference -> new SecretKey(reference.group(1)))
        .collect(toImmutableSet());
  }

  public boolean isOneReference() {
    return REFERENCE.matcher(text).matches();
  }

  /** Fills in each secret as a {@link HeaderValue}. Braces inside a secret stay as they are. */
  public Secret render(Function<SecretKey, Secret> secrets) {
    return Secret.of(
        REFERENCE
            .matcher(text)
            .replaceAll(reference -> {
              Secret secret = secrets.apply(new SecretKey(reference.group(1)));
              return Matcher.quoteReplacement(
                  HeaderValue.parse(new String(secret.reveal(), UTF_8)).text());
            }));
  }

  @Override
  public String toString() {
    return text;
  }
}
