// node websocket.js serve ADDRESS AUTHORIZATION: echoes messages.
// node websocket.js [--connect-to=ADDRESS] --duration=SECONDS BYTES URL: sends them on 16 sockets, one at a time on each.
const assert = require("node:assert/strict");
const { randomBytes } = require("node:crypto");
const { readFileSync } = require("node:fs");
const { createServer } = require("node:https");
const { parseArgs } = require("node:util");
const { WebSocket, WebSocketServer } = require("ws");

const ciphers = "TLS_AES_128_GCM_SHA256";
const { values, positionals } = parseArgs({ strict: false });

function serve(address, authorization) {
  const server = createServer({ cert: readFileSync("tls.crt"), key: readFileSync("tls.key"), ciphers });
  new WebSocketServer({ server, verifyClient: ({ req }) => req.headers.authorization === authorization })
    .on("connection", (socket) => socket.on("message", (text) => socket.send(text, { binary: false })).on("error", () => {}));
  server.listen(443, address);
}

function load(bytes, url) {
  const text = Buffer.from(randomBytes(bytes / 2).toString("hex"));
  const address = values["connect-to"];
  const lookup = address && ((_host, _options, found) => found(null, [{ address, family: 4 }]));
  let done = 0;
  for (let i = 0; i < 16; i++) {
    const socket = new WebSocket(url, { lookup, ciphers, perMessageDeflate: false });
    const send = () => socket.send(text, { binary: false });
    socket.on("open", send).on("close", assert.fail).on("message", (echo) => {
      assert.ok(echo.equals(text));
      done++;
      send();
    });
  }
  setTimeout(() => process.stdout.write(JSON.stringify({ done }), () => process.exit()), values.duration * 1000);
}

(positionals[0] === "serve" ? serve : load)(...positionals.slice(-2));
