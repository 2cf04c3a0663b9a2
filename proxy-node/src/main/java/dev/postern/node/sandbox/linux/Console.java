package dev.postern.node.sandbox.linux;

import static dev.postern.node.sandbox.linux.Libc.check;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.file.Path;

/** The socket over which runc hands the node a terminal that it has made in a container. */
public final class Console implements AutoCloseable {
  private final Fd dir;
  private final Socket listener;

  public Console(Path dir) throws IOException {
    Epoll.ensureAvailability();
    this.dir = Fd.open(dir);
    listener = Socket.newSocketDomain();
    try {
      listener.bind(new DomainSocketAddress(address().toString()));
      listener.listen(1);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** By way of a descriptor, since a socket's path has at most 107 bytes. */
  public Path address() {
    return dir.path().resolve("console");
  }

  /** Call it once runc has ended. */
  public Pipe receive() throws IOException {
    var runc = new Socket(check(listener.accept(new byte[128]), "accepting runc's connection"));
    try {
      return new Pipe(new Fd(check(runc.recvFd(), "receiving a terminal")));
    } finally {
      runc.close();
    }
  }

  @Override
  public void close() throws IOException {
    dir.close();
    listener.close();
  }
}
