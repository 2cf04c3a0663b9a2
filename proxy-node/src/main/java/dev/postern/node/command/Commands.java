package dev.postern.node.command;

import dev.postern.node.sandbox.Command;
import dev.postern.node.sandbox.CommandException;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.linux.Volume;
import dev.postern.peer.Streaming;
import dev.postern.proto.ExecEvent;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.SteerRequest;
import io.quarkus.scheduler.Scheduled;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/**
 * Runs commands for the API. They live on the node, so a client may come back through any replica.
 */
@Singleton
public class Commands {
  private static final Logger LOG = Logger.getLogger(Commands.class);

  private final Map<Sandbox, Ledger> ledgers = new ConcurrentHashMap<>();

  /** Sends the command's start, its output and its exit, no faster than the caller takes them. */
  public void follow(Sandbox sandbox, ExecRequest request, Streaming<ExecEvent> caller)
      throws IOException {
    Ledger.Attachment attached = attach(sandbox, request);
    try (var follower = attached.follower()) {
      caller.onCancel(follower::close);
      caller.send(ExecEvent.newBuilder().setStarted(attached.session().command().pid()).build());
      for (var event = follower.next(); event.isPresent(); event = follower.next()) {
        caller.send(event.get());
        if (event.get().hasExit()) {
          return;
        }
      }
    } finally {
      attached.session().killIfAbandoned();
    }
  }

  private Ledger.Attachment attach(Sandbox sandbox, ExecRequest request) throws IOException {
    try {
      return ledgerOf(sandbox).attach(request);
    } catch (IOException e) {
      if (Volume.isFull(e)) {
        throw CommandException.noRoom(Volume.FULL + ", so the command was not started");
      }
      throw e;
    }
  }

  public void steer(Sandbox sandbox, SteerRequest request) throws IOException {
    Command command = ledgerOf(sandbox).find(request.getCommandId()).command();
    switch (request.getActionCase()) {
      case INPUT -> command.write(request.getInput());
      case CLOSE_INPUT -> command.closeInput();
      case KILL -> command.kill();
      case RESIZE ->
          command.resize(request.getResize().getColumns(), request.getResize().getRows());
      case ACTION_NOT_SET -> {}
    }
  }

  @Scheduled(every = "1s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
  void sweep() {
    ledgers.values().removeIf(Ledger::isSpent);
    for (Ledger ledger : ledgers.values()) {
      try {
        ledger.sweep(Instant.now());
      } catch (IOException e) {
        LOG.warnf("A command's output could not be erased: %s", e);
      }
    }
  }

  private Ledger ledgerOf(Sandbox sandbox) throws IOException {
    synchronized (sandbox) {
      Ledger ledger = ledgers.get(sandbox);
      if (ledger == null) {
        if (sandbox.isStopped()) {
          throw CommandException.notRunning();
        }
        ledger = new Ledger(sandbox);
        ledgers.put(sandbox, ledger);
      }
      return ledger;
    }
  }
}
