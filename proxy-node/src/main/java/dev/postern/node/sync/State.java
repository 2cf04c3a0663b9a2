package dev.postern.node.sync;

import dev.postern.node.sandbox.Sandbox;
import dev.postern.proto.SandboxReport;

/** What a sandbox is on this node. */
sealed interface State {
  /** Started. Revision 0 means adopted, with no rules yet. */
  record Running(Sandbox sandbox, long revision) implements State {}

  /** With no processes, and perhaps no files yet. The reason is the node's, if it stopped it. */
  record Stopped(long revision, String reason) implements State {
    /** With no revision in force, so that the next sync decides. */
    Stopped() {
      this(0, "");
    }
  }

  /** Its last start or delete failed. It has no processes. */
  record Failed(String reason, boolean outage) implements State {}

  /** Erased, and remembered until the API has forgotten it. */
  record Deleted(long revision) implements State {}

  default SandboxReport.Builder report() {
    var report = SandboxReport.newBuilder();
    return switch (this) {
      case Running(var sandbox, long revision) when sandbox.isRunning() ->
          report.setState(SandboxReport.State.STATE_RUNNING).setRevision(revision);
      case Running _ -> report.setState(SandboxReport.State.STATE_STOPPED);
      case Stopped(long revision, String reason) ->
          report
              .setState(SandboxReport.State.STATE_STOPPED)
              .setRevision(revision)
              .setMessage(reason);
      case Failed(String reason, boolean outage) ->
          report.setState(SandboxReport.State.STATE_FAILED).setMessage(reason).setOutage(outage);
      case Deleted(long revision) ->
          report.setState(SandboxReport.State.STATE_DELETED).setRevision(revision);
    };
  }
}
