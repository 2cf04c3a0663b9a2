package dev.postern.e2e;

/** Python that several tests start with. */
final class Scripts {
  /**
   * {@code tls(host)} connects; {@code websocket(host)} also shakes hands; {@code echo} sends a
   * message and reads one.
   */
  static final String WEBSOCKET =
      """
      import socket, ssl
      def tls(host, *alpn):
          context = ssl.create_default_context()
          if alpn: context.set_alpn_protocols(alpn)
          return context.wrap_socket(socket.create_connection((host, 443), 20), server_hostname=host)
      def websocket(host):
          s = tls(host)
          s.sendall(f'GET /ws HTTP/1.1\\r\\nHost: {host}\\r\\nConnection: keep-alive, Upgrade\\r\\nUpgrade: WebSocket\\r\\n'
              'Sec-WebSocket-Version: 13\\r\\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\\r\\n\\r\\n'.encode())
          head = b''
          while not head.endswith(b'\\r\\n\\r\\n'): head += s.recv(1)
          assert head.startswith(b'HTTP/1.1 101'), head
          return s
      def message(text): return bytes([0x81, 0x80 | len(text), 0, 0, 0, 0]) + text.encode()
      def echo(s, text):
          def take(count): return b''.join(s.recv(1) for _ in range(count))
          s.sendall(message(text))
          return take(take(2)[1]).decode()
      """;

  /** A bare HTTP/2 client, which sends whatever fields it is given. */
  static final String HTTP_2 =
      WEBSOCKET
          + """
          class H2:
              def __init__(self, host):
                  self.s = tls(host, 'h2'); self.file = self.s.makefile('rb')
                  self.s.sendall(b'PRI * HTTP/2.0\\r\\n\\r\\nSM\\r\\n\\r\\n'); self.send(4, 0, 0, b'')
              def send(self, kind, flags, stream, data):
                  self.s.sendall(len(data).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + data)
              def headers(self, stream, last, *fields):
                  pairs = (field.encode().split(b'=', 1) for field in fields)
                  self.send(1, 4 + last, stream, b''.join(bytes([0, len(n)]) + n + bytes([len(v)]) + v for n, v in pairs))
              def read(self, *kinds):
                  while True:
                      head = self.file.read(9); data = self.file.read(int.from_bytes(head[:3]))
                      if head[3] in kinds: return head[3], data
          """;

  private Scripts() {}
}
