package dev.postern.node.file;

import com.google.protobuf.ByteString;
import dev.postern.node.sandbox.Sandbox;
import dev.postern.node.sandbox.Visit;
import dev.postern.node.sandbox.linux.Errno;
import dev.postern.proto.FileSpan;
import dev.postern.proto.FileTarget;
import dev.postern.proto.SearchMatch;
import dev.postern.proto.SearchReply;
import dev.postern.proto.SearchRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** File calls on a real sandbox, as one user, without the API. */
record Guest(Sandbox box, String user) {
  interface Job<T> {
    T run(Visit visit) throws IOException;
  }

  <T> T at(String path, Job<T> job) {
    var target = FileTarget.newBuilder().setUser(user).setPath(ByteString.copyFromUtf8(path));
    try (Visit visit = box.visit(target.build())) {
      return job.run(visit);
    } catch (Errno e) {
      throw Refusals.of(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void write(String path, String text) {
    at(
        path,
        visit -> {
          try (var upload = new Upload(visit, 0)) {
            upload.append(ByteString.copyFromUtf8(text));
            upload.commit();
            return true;
          }
        });
  }

  String read(String path) {
    return at(
        path,
        visit -> {
          try (var download = Download.open(visit)) {
            var chunks = new ArrayList<ByteString>();
            download.send(
                FileSpan.newBuilder().setLength(download.stat().size()).build(), chunks::add);
            return ByteString.copyFrom(chunks).toStringUtf8();
          }
        });
  }

  SearchReply glob(String path, String pattern) {
    var request = SearchRequest.newBuilder().setGlob(pattern).build();
    return at(path, visit -> new Search(visit, request, () -> false).glob());
  }

  SearchReply grep(String path, String text, String glob) {
    var request = SearchRequest.newBuilder().setText(text).setGlob(glob).build();
    return at(path, visit -> new Search(visit, request, () -> false).grep());
  }

  static List<String> paths(SearchReply reply) {
    return reply.getMatchesList().stream().map(SearchMatch::getPath).toList();
  }
}
