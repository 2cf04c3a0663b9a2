package dev.postern.node.sandbox;

import static dev.postern.node.sandbox.CommandException.invalid;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.IdRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads a sandbox's or a snapshot's files. No link there can lead to a file of the node. */
record GuestFiles(Path root) {
  private static final int MAX_BYTES = 4 << 20;

  /** Read for each command, so kept small: thousands of users. */
  private static final int MAX_ACCOUNT_BYTES = 256 << 10;

  private interface Reader<T> {
    Optional<T> read(Path file) throws IOException;
  }

  /** The first 4 MiB of a regular file. A pipe, which could block for ever, counts as missing. */
  Optional<byte[]> read(String path) throws IOException {
    return read(path, MAX_BYTES);
  }

  private Optional<byte[]> read(String path, int limit) throws IOException {
    return visit(
        path,
        file -> {
          if (!Files.isRegularFile(file)) {
            return Optional.empty();
          }
          try (var content = Files.newInputStream(file)) {
            return Optional.of(content.readNBytes(limit));
          }
        });
  }

  /** The user that commands and file calls act as. See {@link Account#resolve}. */
  Account account(String wanted, IdRange ids) throws IOException {
    Account user = Account.resolve(wanted, text("/etc/passwd"), text("/etc/group"));
    if (!user.fitsIn(ids.size())) {
      throw invalid(
          ids.isSingle()
              ? "a node run by an ordinary user can only run commands as root"
              : "a sandbox's user and group ids end at " + (ids.size() - 1));
    }
    return user;
  }

  /** Where commands and relative paths start: unless one is wanted, the user's home. */
  String workDir(String wanted, Account user) throws IOException {
    if (wanted.isEmpty()) {
      return isDirectory(user.home()) ? user.home() : "/";
    }
    if (!wanted.startsWith("/")) {
      throw invalid("the working folder '" + wanted + "' is not an absolute path");
    }
    return wanted;
  }

  private String text(String path) throws IOException {
    return read(path, MAX_ACCOUNT_BYTES).map(bytes -> new String(bytes, UTF_8)).orElse("");
  }

  boolean isDirectory(String path) throws IOException {
    return visit(path, file -> Optional.of(Files.isDirectory(file))).orElse(false);
  }

  /** Where an absolute path leads, relative to the root, if it exists. */
  Optional<Path> locate(Path path) throws IOException {
    try (Fd top = Fd.open(root)) {
      Path known = Files.readSymbolicLink(top.path());
      return visit(
          path.toString(), file -> Optional.of(known.relativize(Files.readSymbolicLink(file))));
    }
  }

  private <T> Optional<T> visit(String path, Reader<T> reader) throws IOException {
    try (Fd top = Fd.open(root)) {
      Optional<Fd> found = top.find(path);
      if (found.isEmpty()) {
        return Optional.empty();
      }
      try (Fd file = found.get()) {
        return reader.read(file.path());
      }
    }
  }
}
