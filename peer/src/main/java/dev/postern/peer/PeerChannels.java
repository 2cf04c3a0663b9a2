package dev.postern.peer;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.NettyChannelBuilder;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Connections to other services, each verified to reach the peer that was asked for. */
@Singleton
public class PeerChannels {
  /** What one stream may have in flight. Left to gRPC, it would grow to 8 MiB. */
  public static final int WINDOW_BYTES = 1 << 20;

  /** The largest gRPC message, here and in the servers' settings. */
  private static final int MAX_MESSAGE_BYTES = 64 << 20;

  private record Target(Peer peer, String address) {}

  private final ChannelCredentials credentials;
  private final Map<Target, ManagedChannel> channels = new ConcurrentHashMap<>();

  public PeerChannels(OwnCertificate own) throws IOException {
    credentials =
        TlsChannelCredentials.newBuilder()
            .keyManager(own.keys())
            .trustManager(ServerTrust.under(own.ca()))
            .build();
  }

  /** Ask for each call, so that a peer that is back is tried at once, not after gRPC's back-off. */
  public Channel to(Peer peer, String address) {
    ManagedChannel channel = channels.computeIfAbsent(new Target(peer, address), this::open);
    if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      channel.enterIdle();
    }
    return channel;
  }

  private ManagedChannel open(Target target) {
    return NettyChannelBuilder.forTarget("dns:///" + target.address(), credentials)
        .overrideAuthority(target.peer().certifiedName())
        .proxyDetector(_ -> null)
        .maxInboundMessageSize(MAX_MESSAGE_BYTES)
        .flowControlWindow(WINDOW_BYTES)
        .keepAliveTime(20, SECONDS)
        .keepAliveTimeout(10, SECONDS)
        .build();
  }

  @PreDestroy
  public void close() {
    channels.values().forEach(ManagedChannel::shutdownNow);
  }
}
