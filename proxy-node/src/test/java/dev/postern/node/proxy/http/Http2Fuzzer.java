package dev.postern.node.proxy.http;

import dev.postern.node.Fuzz;
import dev.postern.node.proxy.upstream.Budget;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.concurrent.Future;
import java.util.List;

/** The frames that a sandbox sends | those that an origin sends. Both follow a preface. */
public final class Http2Fuzzer {
  private static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
  private static final String SETTINGS = "\0\0\0\4\0\0\0\0\0";

  private Http2Fuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    List<String> fields = Fuzz.fields(input, 2);
    Fuzz.watch(() -> {
      FuzzedPeers.granted(Session::serveHttp2, Fuzz.pieces(PREFACE + SETTINGS + fields.get(0)));
      FuzzedPeers.reply(Http2Fuzzer::openStream, Fuzz.pieces(fields.get(1)));
    });
  }

  private static Leg openStream(Budget.Share budget) {
    var socket = new EmbeddedChannel();
    Future<Http2Origin> origin = Http2Origin.on(socket, budget, true);
    Fuzz.send(List.of(SETTINGS), socket);
    return origin.getNow().openStream();
  }
}
