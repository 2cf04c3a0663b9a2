package dev.postern.policy;

import java.util.List;

/** What policy reads of an HTTP request, in any version of HTTP. */
public interface Request {
  /** Whether the sandbox sent it inside TLS. */
  boolean tls();

  String method();

  /** The {@code Host} or {@code :authority}, as sent. */
  String authority();

  /** As sent, without the query. */
  String path();

  List<String> headerValues(String lowerCaseName);
}
