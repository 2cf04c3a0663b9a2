package dev.postern.policy;

import com.google.common.base.Ascii;

/**
 * Why something was refused, with its HTTP status and its {@code Proxy-Status} error (RFC 9209).
 */
public enum Reason {
  PORT_CLOSED(403, "http_request_denied"),
  NOT_IN_ALLOW_LIST(403, "http_request_denied"),
  IN_DENY_LIST(403, "http_request_denied"),
  ADDRESS_GUARDED(403, "destination_ip_prohibited"),
  CLEARTEXT_CREDENTIAL(403, "http_request_denied"),
  CREDENTIAL_ACTION(403, "http_request_denied"),
  EXPIRED(403, "http_request_denied"),
  CONFIG_CHANGED(403, "http_request_denied"),
  TUNNEL(403, "http_request_denied"),
  WRONG_HOST(421, "http_request_denied"),
  BAD_REQUEST(400, "http_request_error"),
  BODY_TOO_LARGE(413, "http_request_error"),
  NOT_IMPLEMENTED(501, "http_request_error"),
  HEAD_TOO_LARGE(431, "http_request_error"),
  LIMIT_REACHED(429, "connection_limit_reached"),
  SECRET_UNAVAILABLE(502, "proxy_configuration_error"),
  CREDENTIAL_FAILED(502, "proxy_configuration_error"),
  REPLY_WITHHELD(502, "http_response_content_coding"),
  DNS_FAILED(502, "dns_error"),
  CONNECT_FAILED(502, "destination_unavailable"),
  UPSTREAM_CERTIFICATE(502, "tls_certificate_error"),
  UPSTREAM_TLS_FAILED(502, "tls_protocol_error"),
  UPSTREAM_FAILED(502, "http_response_incomplete"),
  NODE_STARTING(503, "proxy_internal_error"),
  INTERMEDIATE_ENDED(503, "proxy_internal_error"),
  TIMED_OUT(504, "connection_timeout"),
  /** The sandbox's client broke off its handshake with the proxy, so nothing can be said to it. */
  CERTIFICATE_REFUSED(400, "tls_protocol_error");

  private final int status;
  private final String proxyError;

  Reason(int status, String proxyError) {
    this.status = status;
    this.proxyError = proxyError;
  }

  /** Its name in the egress log. */
  public String code() {
    return Ascii.toLowerCase(name());
  }

  /** False if it was let out, and then the network or the origin failed. */
  public boolean denies() {
    return switch (this) {
      case DNS_FAILED,
          CONNECT_FAILED,
          UPSTREAM_CERTIFICATE,
          UPSTREAM_TLS_FAILED,
          UPSTREAM_FAILED,
          TIMED_OUT ->
          false;
      default -> true;
    };
  }

  public int status() {
    return status;
  }

  public String proxyError() {
    return proxyError;
  }
}
