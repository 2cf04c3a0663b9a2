// Anthropic's and OpenAI's streaming APIs, for one turn: a call of the agent's shell tool, and then an
// answer that quotes its result. It demands KEY, and prints a line for each request.
const { readFileSync } = require("node:fs");
const https = require("node:https");
const { buffer } = require("node:stream/consumers");

const { ADDRESS, PORT, KEY } = process.env;
const COMMAND = "echo made-$((6 * 7)) | tee made";

function answerTo(conversation) {
  const result = JSON.stringify(conversation).match(/made-\d+/);
  return result && `The tool said: ${result}`;
}

function messages({ model, messages }) {
  const text = answerTo(messages);
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [content_block, delta] = text
    ? [{ type: "text", text: "" }, { type: "text_delta", text }]
    : [
        { type: "tool_use", id: "toolu_1", name: "Bash", input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify({ command: COMMAND }) },
      ];
  return [
    { type: "message_start", message: { id: `msg_${messages.length}`, type: "message", role: "assistant", model, content: [], usage } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: text ? "end_turn" : "tool_use" }, usage },
    { type: "message_stop" },
  ];
}

function responses({ input }) {
  const text = answerTo(input);
  const response = { id: `resp_${input.length}` };
  const item = text
    ? { type: "message", role: "assistant", content: [{ type: "output_text", text }] }
    : { type: "function_call", call_id: "call_1", name: "exec_command", arguments: JSON.stringify({ cmd: COMMAND }) };
  return [
    { type: "response.created", response },
    { type: "response.output_item.done", item },
    { type: "response.completed", response },
  ];
}

function admits({ method, url, headers }) {
  const admitted = headers["x-api-key"] === KEY || headers.authorization === `Bearer ${KEY}`;
  console.log(admitted ? "admitted" : "refused", method, url);
  return admitted;
}

async function answer(request, response) {
  const body = await buffer(request);
  const api = { "/v1/messages": messages, "/v1/responses": responses }[request.url.split("?")[0]];
  if (!admits(request)) return response.writeHead(401).end();
  if (!api) return response.writeHead(404).end();
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  for (const event of api(JSON.parse(body))) response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.end();
}

const server = https.createServer({ key: readFileSync("tls.key"), cert: readFileSync("tls.crt") }, answer);

// Codex prefers a WebSocket, with one request in each message.
const { WebSocketServer } = require("ws");
new WebSocketServer({ server, verifyClient: ({ req }) => admits(req) }).on("connection", (socket) =>
  socket.on("message", (message) => {
    const request = JSON.parse(message);
    const events = responses(request).filter(({ item }) => !item || request.generate !== false);
    for (const event of events) socket.send(JSON.stringify(event));
  }),
);
server.listen(PORT, ADDRESS);
