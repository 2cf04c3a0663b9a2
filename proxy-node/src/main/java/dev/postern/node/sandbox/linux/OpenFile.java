package dev.postern.node.sandbox.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import com.sun.jna.Platform;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** A file or a folder that a {@link Tree} has opened. */
public record OpenFile(Fd fd) implements AutoCloseable {
  private static final long GETDENTS64 = Platform.isARM() ? 61 : 217;
  private static final int LISTING_BYTES = 8 << 10;
  private static final int DT_UNKNOWN = 0;
  private static final int DT_DIR = 4;

  /** One name in a folder. Some file systems don't say what it is. */
  public record Entry(RawPath name, boolean mayBeFolder) {}

  /** Fills the start of the buffer, and says how much of it: none at the end of the file. */
  public int read(byte[] buffer, long offset) throws Errno {
    return Errno.check(Libc.pread(fd.number(), buffer, buffer.length, offset));
  }

  public void write(ByteString data) throws Errno {
    for (ByteString rest = data; !rest.isEmpty(); ) {
      rest = rest.substring(Errno.check(Libc.write(fd.number(), rest.toByteArray(), rest.size())));
    }
  }

  /** With the node's rights, so only for a file that the node has just made. */
  public void setMode(int mode) throws Errno {
    Errno.check(Libc.fchmod(fd.number(), mode));
  }

  /** With the node's rights, so only for a file that the node has just made. */
  public void setOwner(int uid, int gid) throws Errno {
    Errno.check(Libc.fchown(fd.number(), uid, gid));
  }

  /** A folder's next few entries, in no order: none at its end. */
  public List<Entry> list() throws Errno {
    byte[] buffer = new byte[LISTING_BYTES];
    ByteBuffer fields = ByteBuffer.wrap(buffer).order(ByteOrder.nativeOrder());
    var entries = new ArrayList<Entry>();
    int length;
    do {
      length = Errno.check(Libc.syscall(GETDENTS64, fd.number(), buffer, buffer.length, 0));
      String records = new String(buffer, 0, length, ISO_8859_1);
      // Each is a struct linux_dirent64: 16 bytes, its length, a type, and a name.
      for (int at = 0; at < length; at += fields.getChar(at + 16)) {
        String name = records.substring(at + 19, records.indexOf(0, at + 19));
        int type = buffer[at + 18];
        if (!name.equals(".") && !name.equals("..")) {
          entries.add(new Entry(new RawPath(name), type == DT_DIR || type == DT_UNKNOWN));
        }
      }
    } while (entries.isEmpty() && length > 0);
    return entries;
  }

  @Override
  public void close() {
    fd.close();
  }
}
