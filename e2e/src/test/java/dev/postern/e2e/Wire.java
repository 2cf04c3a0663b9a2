package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;

/** Sends exact bytes from inside a box, for requests that no well-made client would send. */
record Wire(Box box, String host, int port, boolean tls) {
  static Wire https(Box box, String host) {
    return new Wire(box, host, 443, true);
  }

  static Wire http(Box box, String host) {
    return new Wire(box, host, 80, false);
  }

  /** Everything that comes back until the connection ends. Each LF is sent as CR LF. */
  String send(String request) {
    String bytes = HexFormat.of().formatHex(request.replace("\n", "\r\n").getBytes(ISO_8859_1));
    return box.python(
            """
            import socket, ssl, sys
            s = socket.create_connection(('%s', %d), 20)
            if %d: s = ssl.create_default_context().wrap_socket(s, server_hostname='%1$s')
            s.sendall(bytes.fromhex('%s'))
            try:
                while data := s.recv(65536): sys.stdout.write(data.decode('latin-1'))
            except ConnectionResetError: print('[reset]')
            """
                .formatted(host, port, tls ? 1 : 0, bytes))
        .output();
  }
}
