package dev.postern.node.proxy.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.postern.policy.Address;
import dev.postern.policy.HostName;
import dev.postern.policy.InvalidInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/** {@code POSTERN_HOSTS_FILE}, read again whenever it has changed. */
public final class HostsFile {
  private static final Logger LOG = Logger.getLogger(HostsFile.class);
  private static final Splitter FIELDS = Splitter.onPattern("[\\s\\h\\uFEFF]").omitEmptyStrings();

  private record Version(FileTime modified, long size) {}

  private final Path file;
  private Version version;
  private Map<HostName, List<Address>> entries;

  public HostsFile(Path file) {
    this.file = file;
    try {
      version = version();
      entries = parse(Files.readAllBytes(file));
    } catch (IOException | InvalidInput e) {
      throw new InvalidInput("POSTERN_HOSTS_FILE: can't read " + file + ": " + e.getMessage());
    }
  }

  synchronized List<Address> lookUp(HostName name) {
    try {
      Version now = version();
      if (!now.equals(version)) {
        version = now;
        entries = parse(Files.readAllBytes(file));
      }
    } catch (IOException | InvalidInput e) {
      LOG.warnf(
          "POSTERN_HOSTS_FILE: keeping the entries last read from %s: %s", file, e.getMessage());
    }
    return entries.getOrDefault(name, List.of());
  }

  private Version version() throws IOException {
    var attributes = Files.readAttributes(file, BasicFileAttributes.class);
    return new Version(attributes.lastModifiedTime(), attributes.size());
  }

  private static Map<HostName, List<Address>> parse(byte[] content) {
    Map<HostName, List<Address>> entries = new HashMap<>();
    List<String> lines = new String(content, UTF_8).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      List<String> fields = FIELDS.splitToList(lines.get(i).replaceFirst("#.*", ""));
      try {
        if (fields.size() == 1) {
          throw new InvalidInput("write an address, then one or more names");
        }
        for (int name = 1; name < fields.size(); name++) {
          entries
              .computeIfAbsent(HostName.parse(fields.get(name)), _ -> new ArrayList<>())
              .add(Address.parse(fields.getFirst()));
        }
      } catch (InvalidInput e) {
        throw new InvalidInput("line " + (i + 1) + ": " + e.getMessage());
      }
    }
    return entries;
  }
}
