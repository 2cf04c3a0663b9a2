package dev.postern.node.command;

import dev.postern.node.sandbox.Command;
import dev.postern.node.sandbox.CommandException;
import dev.postern.node.sandbox.linux.Volume;
import dev.postern.proto.ExecRequest;
import dev.postern.proto.Exit;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A command that clients may leave and come back to, until its output expires. */
final class Session {
  private static final Logger LOG = Logger.getLogger(Session.class);

  private static final AtomicLong ENDINGS = new AtomicLong();

  private final Command command;
  private final Transcript transcript;
  private final int unfollowedSeconds;
  private final int keptSeconds;
  private volatile @Nullable Instant ended;
  private volatile long endOrder;

  /** Takes ownership of the command. */
  Session(Command command, Transcript transcript, ExecRequest request) {
    this.command = command;
    this.transcript = transcript;
    unfollowedSeconds = request.getUnfollowedSeconds();
    keptSeconds = request.getKeptSeconds();
    Thread.ofPlatform().name("command-output").daemon().start(this::record);
  }

  private void record() {
    Supplier<Exit> ending;
    try (command) {
      Exit exit = copyOutput();
      ending = () -> exit;
    } catch (CommandException e) {
      ending = failure(e);
    } catch (IOException | RuntimeException e) {
      LOG.warn("A command's output could not be kept", e);
      ending =
          failure(
              CommandException.lost(
                  "the node could not keep its output, so it was killed"
                      + (e instanceof IOException cause && Volume.isFull(cause)
                          ? ": " + Volume.FULL
                          : "")));
    }
    endOrder = ENDINGS.incrementAndGet();
    ended = Instant.now();
    transcript.end(ending);
  }

  private Exit copyOutput() throws IOException {
    List<Text> texts = List.of(new Text(), new Text());
    Exit exit =
        command.follow((stream, chunk) -> transcript.append(stream, texts.get(stream).add(chunk)));
    for (int stream = 0; stream < texts.size(); stream++) {
      transcript.append(stream, texts.get(stream).finish());
    }
    return exit;
  }

  private static Supplier<Exit> failure(CommandException cause) {
    return () -> {
      throw cause;
    };
  }

  Command command() {
    return command;
  }

  Transcript transcript() {
    return transcript;
  }

  boolean hasEnded() {
    return ended != null;
  }

  /** Greater for one that ended later. */
  long endOrder() {
    return endOrder;
  }

  void killIfAbandoned() {
    if (unfollowedSeconds >= 0
        && transcript.isUnfollowedFor(Duration.ofSeconds(unfollowedSeconds))) {
      command.kill();
    }
  }

  boolean hasExpired(Instant now) {
    Instant since = ended;
    return since != null && keptSeconds >= 0 && !now.isBefore(since.plusSeconds(keptSeconds));
  }
}
