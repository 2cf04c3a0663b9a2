package dev.postern.node.proxy;

import dev.postern.node.proxy.http.OwnCalls;
import dev.postern.node.proxy.tls.Leaves;
import dev.postern.node.proxy.tls.UpstreamTls;
import dev.postern.node.proxy.upstream.Budget;
import dev.postern.node.proxy.upstream.Uplink;
import dev.postern.policy.AddressGuard;
import io.netty.channel.EventLoop;
import java.util.function.Function;
import java.util.function.Supplier;

/** What all of a node's gates share. */
record Commons(
    Leaves leaves,
    UpstreamTls upstreamTls,
    Supplier<AddressGuard> guard,
    Budget sockets,
    Budget bodies,
    Function<EventLoop, Uplink> uplinks,
    OwnCalls.Retries retries,
    Resolved.Source secrets) {}
