package dev.postern.api.file;

import com.google.common.base.Strings;
import com.google.protobuf.ByteString;
import dev.postern.api.node.NodeClient;
import dev.postern.api.sandbox.Lifecycle;
import dev.postern.api.sandbox.RunConfig;
import dev.postern.api.sandbox.Sandbox;
import dev.postern.api.workspace.Caller;
import dev.postern.proto.FileTarget;
import dev.postern.proto.GuestFileGrpc;
import jakarta.inject.Singleton;

/** Finds the node for a request's file call. */
@Singleton
class FileCalls {
  static final int MAX_PATH_BYTES = 4_095;

  /** A path in a running sandbox, and the way to its node. */
  record Place(FileTarget target, GuestFileGrpc.GuestFileBlockingV2Stub node) {}

  private final Caller caller;
  private final Lifecycle lifecycle;
  private final NodeClient nodes;

  FileCalls(Caller caller, Lifecycle lifecycle, NodeClient nodes) {
    this.caller = caller;
    this.lifecycle = lifecycle;
    this.nodes = nodes;
  }

  /** Wakes the sandbox if it is stopped. */
  Place reach(String name, ByteString path) {
    Sandbox sandbox = lifecycle.awake(caller.workspace(), name);
    RunConfig defaults = sandbox.runDefaults();
    return new Place(
        FileTarget.newBuilder()
            .setSandboxId(sandbox.current().sandbox().toString())
            .setPath(path)
            .setUser(Strings.nullToEmpty(defaults.user()))
            .setWorkDir(Strings.nullToEmpty(defaults.workDir()))
            .build(),
        nodes.files(sandbox.current().node()));
  }
}
