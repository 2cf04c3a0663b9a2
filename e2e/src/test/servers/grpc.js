// Serves echo.proto to callers that send AUTHORIZATION. Each call ends with a trailer.
const { readFileSync } = require("node:fs");
const grpc = require("@grpc/grpc-js");
const { loadSync } = require("@grpc/proto-loader");

const { ADDRESS, PORT, AUTHORIZATION } = process.env;
const trailers = () => grpc.Metadata.fromHttp2Headers({ "x-checksum": "c0ffee" });

const authorized = (method) => (call, reply) => {
  if (call.metadata.get("authorization").join() === AUTHORIZATION) {
    return method(call, reply);
  }
  const refusal = { code: grpc.status.UNAUTHENTICATED };
  return reply ? reply(refusal) : call.emit("error", refusal);
};

function writeWords(call) {
  call.request.text?.split(" ").forEach((text) => call.write({ text }));
}

const server = new grpc.Server();
server.addService(loadSync(`${__dirname}/echo.proto`).Echo, {
  Unary: authorized((call, reply) => reply(null, call.request, trailers())),
  Words: authorized((call) => {
    writeWords(call);
    call.end(trailers());
  }),
  Chat: authorized((call) => {
    call.on("data", (note) => call.write(note));
    call.on("end", () => call.end(trailers()));
  }),
  Fail: authorized((call) => {
    writeWords(call);
    call.emit("error", { code: grpc.status.NOT_FOUND, details: "100% gone", metadata: trailers() });
  }),
});
const identity = { private_key: readFileSync("tls.key"), cert_chain: readFileSync("tls.crt") };
server.bindAsync(`${ADDRESS}:${PORT}`, grpc.ServerCredentials.createSsl(null, [identity]), (error) => {
  if (error) throw error;
});
