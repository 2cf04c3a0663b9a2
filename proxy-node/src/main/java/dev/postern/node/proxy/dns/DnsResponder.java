package dev.postern.node.proxy.dns;

import dev.postern.policy.Address;
import dev.postern.policy.HostName;
import dev.postern.policy.InvalidInput;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.dns.DatagramDnsQuery;
import io.netty.handler.codec.dns.DatagramDnsQueryDecoder;
import io.netty.handler.codec.dns.DatagramDnsResponse;
import io.netty.handler.codec.dns.DatagramDnsResponseEncoder;
import io.netty.handler.codec.dns.DefaultDnsRawRecord;
import io.netty.handler.codec.dns.DefaultDnsResponse;
import io.netty.handler.codec.dns.DnsOpCode;
import io.netty.handler.codec.dns.DnsQuery;
import io.netty.handler.codec.dns.DnsQuestion;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordDecoder;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.DnsResponse;
import io.netty.handler.codec.dns.DnsResponseCode;
import io.netty.handler.codec.dns.DnsSection;
import io.netty.handler.codec.dns.TcpDnsQueryDecoder;
import io.netty.handler.codec.dns.TcpDnsResponseEncoder;
import java.io.IOException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Answers a sandbox's DNS from its {@link HostTable}. No lookup ever causes a query outside. */
public final class DnsResponder extends SimpleChannelInboundHandler<DnsQuery> {
  public static final int PORT = 53;

  private static final Logger LOG = Logger.getLogger(DnsResponder.class);
  private static final int TTL_SECONDS = 60;
  private static final Address LOOPBACK = Address.parse("127.0.0.1");

  /** Far more than a question takes. Netty allocates by this size for each one. */
  private static final int MAX_QUERY_BYTES = 1_024;

  /** No answer depends on a query's other records, and Netty leaks a buffer on a broken one. */
  private static final DnsRecordDecoder QUESTIONS_ONLY =
      new DnsRecordDecoder() {
        @Override
        public DnsQuestion decodeQuestion(ByteBuf in) throws Exception {
          return DEFAULT.decodeQuestion(in);
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals") // Netty's signature
        public <T extends DnsRecord> @Nullable T decodeRecord(ByteBuf in) {
          return null; // as for a query that ends here
        }
      };

  private final HostTable table;

  private DnsResponder(HostTable table) {
    this.table = table;
  }

  public static void serveUdp(Channel channel, HostTable table) {
    channel
        .pipeline()
        .addLast(
            new DatagramDnsQueryDecoder(QUESTIONS_ONLY),
            new DatagramDnsResponseEncoder(),
            new DnsResponder(table));
  }

  public static void serveTcp(Channel channel, HostTable table) {
    channel
        .pipeline()
        .addLast(
            new TcpDnsQueryDecoder(QUESTIONS_ONLY, MAX_QUERY_BYTES),
            new TcpDnsResponseEncoder(),
            new DnsResponder(table));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext ctx, DnsQuery query) {
    if (!ctx.channel().isWritable()) {
      drop(ctx);
      return;
    }
    DnsResponse response =
        query instanceof DatagramDnsQuery datagram
            ? new DatagramDnsResponse(null, datagram.sender(), query.id(), query.opCode())
            : new DefaultDnsResponse(query.id(), query.opCode());
    response.setRecursionDesired(query.isRecursionDesired()).setRecursionAvailable(true);
    ctx.writeAndFlush(response.setCode(answer(query, response)));
  }

  private DnsResponseCode answer(DnsQuery query, DnsResponse response) {
    if (!query.opCode().equals(DnsOpCode.QUERY) || query.count(DnsSection.QUESTION) != 1) {
      return DnsResponseCode.NOTIMP;
    }
    DnsQuestion question = query.recordAt(DnsSection.QUESTION);
    response.addRecord(DnsSection.QUESTION, question);
    try {
      HostName name = HostName.parse(question.name());
      if (question.type().equals(DnsRecordType.A)) {
        boolean local = name.value().equals("localhost") || name.value().endsWith(".localhost");
        Address address = local ? LOOPBACK : table.addressOf(name); // RFC 6761, section 6.3
        ByteBuf bytes = Unpooled.wrappedBuffer(address.ip().getAddress());
        response.addRecord(
            DnsSection.ANSWER,
            new DefaultDnsRawRecord(question.name(), DnsRecordType.A, TTL_SECONDS, bytes));
      }
      return DnsResponseCode.NOERROR;
    } catch (InvalidInput e) {
      return DnsResponseCode.NXDOMAIN;
    } catch (IOException e) {
      LOG.warnf("can't record a sandbox's DNS answer: %s", e);
      return DnsResponseCode.SERVFAIL;
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      drop(ctx);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    drop(ctx);
  }

  /** Ends a connection. The datagram socket serves the whole sandbox, so it stays. */
  private static void drop(ChannelHandlerContext ctx) {
    if (ctx.channel() instanceof SocketChannel) {
      ctx.close();
    }
  }
}
