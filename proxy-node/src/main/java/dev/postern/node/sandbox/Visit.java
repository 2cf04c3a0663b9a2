package dev.postern.node.sandbox;

import dev.postern.node.sandbox.linux.Fd;
import dev.postern.node.sandbox.linux.IdRange;
import dev.postern.node.sandbox.linux.Identity;
import dev.postern.node.sandbox.linux.RawPath;
import dev.postern.node.sandbox.linux.Tree;
import dev.postern.proto.FileTarget;
import java.io.IOException;
import java.nio.file.Path;

/**
 * One call's access to a sandbox's files, as one of its users. Use it on a platform thread. Until
 * it is closed, the sandbox is not idle.
 */
public final class Visit implements AutoCloseable {
  private final Sandbox sandbox;
  private final Sandbox.Use use;
  private final Tree tree;
  private final RawPath path;

  /** Takes ownership of {@code use}, unless it throws. */
  Visit(Sandbox sandbox, Sandbox.Use use, Container container, FileTarget target)
      throws IOException {
    this.sandbox = sandbox;
    this.use = use;
    Path root = container.root();
    IdRange ids = container.ids();
    var files = new GuestFiles(root);
    Account user = files.account(target.getUser(), ids);
    RawPath given = RawPath.of(target.getPath());
    path =
        given.bytes().equals("~") || given.bytes().startsWith("~/")
            ? RawPath.of(user.home()).resolve(new RawPath("." + given.bytes().substring(1)))
            : RawPath.of(files.workDir(target.getWorkDir(), user)).resolve(given);
    tree = new Tree(Fd.open(root), new Identity(ids, user.uid(), user.gid(), user.groups()));
    // Had the init ended by now, its process id could have named another's root.
    if (!sandbox.isRunning()) {
      tree.close();
      throw CommandException.notRunning();
    }
  }

  public Tree tree() {
    return tree;
  }

  /** The absolute path that the call is about. */
  public RawPath path() {
    return path;
  }

  public Disk disk() {
    return sandbox.disk();
  }

  /** Call it often: an open file would keep a stopped sandbox's file system mounted. */
  public void requireRunning() {
    if (sandbox.isStopped()) {
      throw CommandException.lost("the sandbox stopped meanwhile");
    }
  }

  @Override
  public void close() {
    tree.close();
    use.close();
  }
}
