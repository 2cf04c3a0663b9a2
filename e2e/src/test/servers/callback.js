// An integrator's callback endpoint. It prints each call that it has verified, as a line of JSON.
const { readFileSync } = require("node:fs");
const https = require("node:https");
const { text } = require("node:stream/consumers");
const { SandboxTokenVerifier } = require("langsmith/sandbox");

const { ADDRESS, PORT, API_URL, CALLBACK_URL, INTEGRATOR_SECRET, TOKEN } = process.env;
const verifier = new SandboxTokenVerifier({ apiUrl: API_URL });

async function answer(request, response) {
  const body = await text(request);
  const signature = request.headers["x-langsmith-signature-jwt"];
  try {
    if (request.headers["x-integrator-secret"] !== INTEGRATOR_SECRET) {
      throw new Error("wrong integrator secret");
    }
    const call = await verifier.verifyCallback({ signature, body, aud: CALLBACK_URL, issuer: API_URL });
    console.log(JSON.stringify({ signature, body }));
    response.end(JSON.stringify({ headers: { Authorization: `Bearer ${TOKEN}`, "X-Org-Id": call.host } }));
  } catch (error) {
    console.error(error);
    response.writeHead(401).end(error.message);
  }
}

https
  .createServer({ key: readFileSync("tls.key"), cert: readFileSync("tls.crt") }, answer)
  .listen(PORT, ADDRESS);
