package dev.postern.node.file;

import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.Visit;
import dev.postern.node.sandbox.linux.Errno;
import dev.postern.peer.Streaming;
import dev.postern.proto.FileTarget;
import dev.postern.proto.GuestFileGrpc;
import dev.postern.proto.ReadReply;
import dev.postern.proto.ReadRequest;
import dev.postern.proto.SearchReply;
import dev.postern.proto.SearchRequest;
import dev.postern.proto.WriteReply;
import dev.postern.proto.WriteRequest;
import io.grpc.Context;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** The calls that the API makes on a sandbox's files. */
public final class FileService extends GuestFileGrpc.GuestFileImplBase {
  private static final Duration SEARCH_TIME = Duration.ofSeconds(20);

  private interface Job {
    void run(Visit visit) throws IOException;
  }

  private interface Searcher {
    SearchReply run(Search search) throws Errno;
  }

  private final Function<String, Sandbox> running;
  private final Turns turns = new Turns();

  /** The function checks the current caller, and gives the sandbox with an id. */
  public FileService(Function<String, Sandbox> running) {
    this.running = running;
  }

  @Override
  public StreamObserver<ReadRequest> read(StreamObserver<ReadReply> caller) {
    var inbox = new Inbox<ReadRequest>(caller);
    Streaming.reply(
        caller,
        Thread.ofVirtual(),
        replies ->
            visit(
                inbox.first().getTarget(),
                Turns.TRANSFER,
                visit -> download(visit, inbox, replies)));
    return inbox;
  }

  private static void download(Visit visit, Inbox<ReadRequest> inbox, Streaming<ReadReply> replies)
      throws Errno {
    try (var download = Download.open(visit)) {
      replies.send(ReadReply.newBuilder().setFacts(Download.facts(download.stat())).build());
      Optional<ReadRequest> wanted = inbox.next(visit::requireRunning);
      if (wanted.isPresent()) {
        download.send(
            wanted.get().getSpan(),
            data -> replies.send(ReadReply.newBuilder().setData(data).build()));
      }
    }
  }

  @Override
  public StreamObserver<WriteRequest> write(StreamObserver<WriteReply> caller) {
    var inbox = new Inbox<WriteRequest>(caller);
    Streaming.reply(
        caller,
        Thread.ofVirtual(),
        replies -> {
          WriteRequest first = inbox.first();
          visit(
              first.getTarget(),
              Turns.TRANSFER,
              visit -> upload(visit, first.getAtLeast(), inbox, replies));
        });
    return inbox;
  }

  private static void upload(
      Visit visit, long atLeast, Inbox<WriteRequest> inbox, Streaming<WriteReply> replies)
      throws IOException {
    try (var upload = new Upload(visit, atLeast)) {
      replies.send(upload.progress());
      Optional<WriteRequest> next = inbox.next(visit::requireRunning);
      while (next.isPresent()) {
        upload.append(next.get().getData());
        next = inbox.next(visit::requireRunning);
      }
      upload.commit();
      replies.send(upload.progress());
    }
  }

  @Override
  public void glob(SearchRequest request, StreamObserver<SearchReply> caller) {
    search(request, caller, Search::glob);
  }

  @Override
  public void grep(SearchRequest request, StreamObserver<SearchReply> caller) {
    search(request, caller, Search::grep);
  }

  private void search(
      SearchRequest request, StreamObserver<SearchReply> caller, Searcher searcher) {
    Context call = Context.current();
    Streaming.reply(
        caller,
        Thread.ofVirtual(),
        reply ->
            visit(
                request.getTarget(),
                Turns.SEARCH,
                visit -> {
                  long end = System.nanoTime() + SEARCH_TIME.toNanos();
                  reply.send(
                      searcher.run(
                          new Search(
                              visit,
                              request,
                              () -> call.isCancelled() || System.nanoTime() - end > 0)));
                }));
  }

  private void visit(FileTarget target, int weight, Job job) throws IOException {
    Sandbox sandbox = running.apply(target.getSandboxId());
    turns.take(
        sandbox,
        weight,
        () -> {
          try (Visit visit = sandbox.visit(target)) {
            job.run(visit);
          } catch (Errno e) {
            throw Refusals.of(e);
          }
        });
  }
}
