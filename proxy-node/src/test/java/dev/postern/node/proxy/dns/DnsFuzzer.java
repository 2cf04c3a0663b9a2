package dev.postern.node.proxy.dns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.Fuzz;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.policy.Address;
import dev.postern.policy.HostName;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.DatagramPacket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A query, over UDP and over TCP | the table's journal. */
public final class DnsFuzzer {
  private static final HostName NAME = new HostName("asked.last.test");
  private static final InetSocketAddress SANDBOX =
      InetSocketAddress.createUnresolved("sandbox.test", 1);

  private DnsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    List<String> fields = Fuzz.fields(input, 2);
    Path journal = Files.write(Fuzz.folder().resolve("hosts"), Fuzz.bytes(fields.get(1)));
    var table = open(journal);
    Fuzz.watch(() -> ask(fields.getFirst(), table));
    Address address = table.addressOf(NAME);
    assertThat(open(journal).hostAt(address)).contains(NAME);
  }

  private static HostTable open(Path journal) throws IOException {
    return new HostTable(journal, Budget.ofNames(1L << 30).new Share());
  }

  private static void ask(String query, HostTable table) {
    var udp = new EmbeddedChannel();
    DnsResponder.serveUdp(udp, table);
    udp.writeInbound(new DatagramPacket(Fuzz.buffer(query), SANDBOX, SANDBOX));
    assertThat(udp.isOpen()).isTrue();
    if (udp.readOutbound() instanceof DatagramPacket reply) {
      assertThat(Fuzz.take(reply.content())).startsWith(query.substring(0, 2));
    }
    assertThat(udp.finishAndReleaseAll()).as("a second reply").isFalse();

    var tcp = new EmbeddedChannel();
    DnsResponder.serveTcp(tcp, table);
    Fuzz.send(
        Fuzz.pieces("" + (char) (query.length() >> 8) + (char) (query.length() & 0xff) + query),
        tcp);
    tcp.finishAndReleaseAll();
  }
}
