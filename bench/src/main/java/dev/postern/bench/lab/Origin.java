package dev.postern.bench.lab;

import dev.postern.e2e.World;
import java.util.List;
import java.util.Map;

/** The servers behind the proxies. One that is decrypted gives 401 if it lacks the credential. */
public enum Origin {
  /** nginx, with both versions of HTTP: {@code /small}, and the shared files. */
  WEB("web.test"),
  WEB_HTTP_1("http1.web.test"),
  S3("small.s3.us-east-1.amazonaws.com"),
  GOOGLE("storage.googleapis.com"),
  PASSED_THROUGH("passed.test"),
  RAW("raw.test"),
  /** Go, with both versions: uploads, events and callbacks. */
  APP("app.test"),
  APP_HTTP_1("http1.app.test"),
  APP_HTTP_2("http2.app.test"),
  APP_S3("large.s3.us-east-1.amazonaws.com"),
  GOOGLE_TOKENS("oauth2.googleapis.com"),
  WEBSOCKET("socket.test");

  public static final int SMALL_BYTES = 1024;
  public static final String AWS_KEY_ID = "BENCHKEYID0123456789";

  /** How a request that was signed again is known. The tests check signatures; these don't. */
  private static final String SIGNED = "AWS4-HMAC-SHA256 Credential=" + AWS_KEY_ID + "/";

  private final String host;

  Origin(String host) {
    this.host = host;
  }

  public String host() {
    return host;
  }

  public int port() {
    return this == RAW ? 9000 : 443;
  }

  public boolean isDecrypted() {
    return this != PASSED_THROUGH && this != RAW;
  }

  public String url(String path) {
    return "%s://%s:%d/%s".formatted(this == RAW ? "http" : "https", host, port(), path);
  }

  void start(World world) {
    var server = new Server(world, host, this);
    switch (this) {
      case WEB, WEB_HTTP_1, S3, GOOGLE, PASSED_THROUGH, RAW ->
          server.nginxSite(
              "origin.conf",
              Map.of(
                  "listen", this == RAW ? "" + port() : port() + " ssl",
                  "http2", this == WEB_HTTP_1 ? "off" : "on",
                  "also", isDecrypted() ? "~^" + SIGNED : "",
                  "body", "x".repeat(SMALL_BYTES),
                  "files", world.shared().toString()));
      case APP, GOOGLE_TOKENS -> server.go("origin", world.shared().toString(), "1.1,2", SIGNED);
      case APP_HTTP_1, APP_S3 -> server.go("origin", world.shared().toString(), "1.1", SIGNED);
      case APP_HTTP_2 -> server.go("origin", world.shared().toString(), "2", SIGNED);
      case WEBSOCKET ->
          server.start(
              Map.of("NODE_PATH", Lab.NODE_MODULES.toString()),
              List.of(
                  Lab.NODE_JS,
                  Lab.RESOURCES.resolve("websocket.js"),
                  "serve",
                  server.address(),
                  Lab.AUTHORIZATION));
    }
  }
}
