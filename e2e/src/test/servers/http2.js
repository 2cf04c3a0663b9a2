// An origin on nghttp2, which is strict about the protocol and shares no code with the proxy.
// It answers with the SHA-256 of the request's body, and 401 without AUTHORIZATION.
const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const http2 = require("node:http2");

const { ADDRESS, PORT, AUTHORIZATION } = process.env;

function answer(stream, headers) {
  const hash = createHash("sha256");
  stream.on("error", console.error);
  stream.on("data", (chunk) => hash.update(chunk));
  stream.on("end", () => {
    if (stream.closed || stream.destroyed) return;
    stream.respond({ ":status": headers.authorization === AUTHORIZATION ? 200 : 401 });
    if (headers[":method"] !== "HEAD") stream.end(hash.digest("hex"));
  });
}

http2
  .createSecureServer({ key: readFileSync("tls.key"), cert: readFileSync("tls.crt") })
  .on("stream", answer)
  .listen(PORT, ADDRESS);
