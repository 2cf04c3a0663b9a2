package dev.postern.policy;

/** Where a connection goes. The same destination is judged and dialled. */
public record Destination(Host host, int port) {
  public static final int HTTP = 80;
  public static final int HTTPS = 443;

  /** Reads a {@code Host} header or a URL's authority. */
  public static Destination parse(String authority, int defaultPort) {
    WithPort split = WithPort.split(authority);
    int port = split.port() == WithPort.NONE ? defaultPort : split.port();
    return new Destination(Host.parse(split.rest()), port);
  }

  public boolean isWeb() {
    return port == HTTP || port == HTTPS;
  }

  /** The narrowest entry of an allow list that opens it to HTTP and TLS. */
  public String entry() {
    return isWeb() ? host.toString() : toString();
  }

  /** As it stands in a {@code Host} header. */
  public String authority(boolean tls) {
    return port == (tls ? HTTPS : HTTP) ? host.toString() : toString();
  }

  @Override
  public String toString() {
    return WithPort.join(host, port);
  }
}
