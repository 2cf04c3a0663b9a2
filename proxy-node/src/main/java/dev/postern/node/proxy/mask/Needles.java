package dev.postern.node.proxy.mask;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import dev.postern.policy.Secret;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds secrets in all their {@link Forms}.
 *
 * <p>It reads eight bytes at every so many, so often that one read falls inside the last part of
 * any form, and compares whole forms only after such a hit. A sandbox could time hits, and so
 * extend a known start such as {@code sk-ant-api03-} byte by byte: hence the last part.
 */
public final class Needles {
  /** A shorter secret would occur in ordinary replies by chance. */
  public static final int MIN_LENGTH = Long.BYTES;

  private static final int MAX_WINDOW = 64;

  /** Eight bytes of a form, and where in it they start. */
  private static final class Sample {
    final ByteBuffer form;
    final int at;

    Sample(ByteBuffer form, int at) {
      this.form = form;
      this.at = at;
    }
  }

  private final Map<Long, List<Sample>> samples = new HashMap<>();

  /** One bit for each hash of a sample, so that most reads end here. */
  private final long[] filter;

  private final int stride;
  private final int shortest;
  private final int longest;
  private final boolean ascii;

  public Needles(List<Secret> secrets) {
    List<String> forms =
        secrets.stream()
            .distinct()
            .map(Secret::reveal)
            .filter(secret -> secret.length >= MIN_LENGTH)
            .flatMap(secret -> Forms.of(secret).stream())
            .distinct()
            .toList();
    shortest = forms.stream().mapToInt(String::length).min().orElse(Integer.MAX_VALUE);
    longest = forms.stream().mapToInt(String::length).max().orElse(0);
    ascii = forms.stream().allMatch(CharMatcher.ascii()::matchesAllOf);
    stride = Math.clamp(shortest * 3L / 4, Long.BYTES, MAX_WINDOW) - Long.BYTES + 1;
    filter = new long[Integer.highestOneBit(forms.size() * stride + 1) * 4];
    for (String text : forms) {
      ByteBuffer form = ByteBuffer.wrap(text.getBytes(ISO_8859_1));
      for (int at = form.limit() - Long.BYTES, left = stride; left > 0; at--, left--) {
        long word = form.getLong(at);
        samples.computeIfAbsent(word, _ -> new ArrayList<>(1)).add(new Sample(form, at));
        filter[slot(hash(word), filter)] |= bit(hash(word));
      }
    }
  }

  public boolean isEmpty() {
    return longest == 0;
  }

  /** The length of the longest form. */
  int longest() {
    return longest;
  }

  /** Whether a form could hold this byte. It says nothing of which bytes the secrets have. */
  boolean isPrintable(byte next) {
    return next < 0 ? !ascii : next >= ' ' && next != 0x7f;
  }

  /** Marks the bytes of each occurrence, counting the first of these bytes as {@code base}. */
  void find(ByteBuffer bytes, int base, BitSet marks) {
    int start = bytes.position();
    int end = bytes.limit();
    int last = end - Long.BYTES;
    for (int at = nextHit(bytes, start, last); at <= last; at = nextHit(bytes, at + stride, last)) {
      for (Sample sample : samples.getOrDefault(bytes.getLong(at), List.of())) {
        int from = at - sample.at;
        int length = sample.form.limit();
        if (from >= start
            && length <= end - from
            && bytes.slice(from, length).equals(sample.form)) {
          marks.set(base + from - start, base + from - start + length);
        }
      }
    }
  }

  /** Every byte of a body passes this loop, which is apart so that it compiles to a tight one. */
  private int nextHit(ByteBuffer bytes, int from, int last) {
    long[] filter = this.filter;
    int at = from;
    for (int step = stride; at <= last; at += step) {
      long hash = hash(bytes.getLong(at));
      if ((filter[slot(hash, filter)] & bit(hash)) != 0) {
        break;
      }
    }
    return at;
  }

  /** The very same text if it holds no secret. It has one character for each byte. */
  CharSequence mask(CharSequence text) {
    if (text.length() < shortest) {
      return text;
    }
    byte[] bytes = text.toString().getBytes(ISO_8859_1);
    var marks = new BitSet(0);
    find(ByteBuffer.wrap(bytes), 0, marks);
    if (marks.isEmpty()) {
      return text;
    }
    marks.stream().forEach(at -> bytes[at] = Masker.MASK);
    return new String(bytes, ISO_8859_1);
  }

  private static int slot(long hash, long[] filter) {
    return (int) (hash >>> 32) & (filter.length - 1);
  }

  private static long bit(long hash) {
    return 1L << (hash >>> 58);
  }

  private static long hash(long word) {
    return (word ^ word >>> 32) * 0x9e3779b97f4a7c15L;
  }
}
