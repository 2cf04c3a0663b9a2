package dev.postern.node.proxy.dns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.node.proxy.upstream.Budget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.DatagramPacket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DnsResponderTest {
  @Test
  void aQueryWithBrokenRecordsPinsNoBuffer(@TempDir Path dir) throws IOException {
    String hex =
        "6162010000010c00010000000001620000010001c00c0005000161620100f9010001000000000162000000000100020001c00c0001c0";
    ByteBuf query = Unpooled.wrappedBuffer(HexFormat.of().parseHex(hex));
    var sandbox = InetSocketAddress.createUnresolved("sandbox.test", 1);
    var channel = new EmbeddedChannel();
    DnsResponder.serveUdp(
        channel, new HostTable(dir.resolve("hosts"), Budget.ofNames(0).new Share()));

    channel.writeInbound(new DatagramPacket(query, sandbox, sandbox));
    channel.finishAndReleaseAll();

    assertThat(query.refCnt()).isZero();
  }
}
