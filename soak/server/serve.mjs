// Carries out a faulty model's plans on a loopback port, over HTTP and WebSocket.
import { once } from "node:events";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";

const KEEP_ALIVE_MS = 50;

function bytesOf(frame) {
  return Buffer.from(typeof frame === "string" || Buffer.isBuffer(frame) ? frame : JSON.stringify(frame));
}

function keepAlive(connection, send) {
  const timer = setInterval(send, KEEP_ALIVE_MS).unref();
  connection.once("close", () => clearInterval(timer));
}

function answerHttp({ refusal, frames, close = "end", joinAt, misspeltAt, pieceBytes }, response) {
  if (refusal) {
    response.writeHead(refusal.status, refusal.headers).end(JSON.stringify({ error: refusal.error }));
    return;
  }
  const event = (frame, index) =>
    [index === misspeltAt ? "dta: " : "data: ", frame, index === joinAt ? "\n" : "\n\n"].map(bytesOf);
  const stream = Buffer.concat(frames.flatMap(event));
  const step = pieceBytes ?? stream.length;
  response.setHeader("content-type", "text/event-stream");
  for (let start = 0; start < stream.length; start += step)
    response.write(stream.subarray(start, start + step));

  const { socket } = response;
  if (close === "end") response.end();
  if (close === "reset") socket.write("", () => socket.destroy());
  if (close === "badChunk") socket.end("not a length\r\n");
  if (close === "keepAlive") keepAlive(response, () => response.write(": wait\n\n"));
}

function answerWebSocket({ refusal, frames, close }, socket) {
  const send = (frame, onSent) => socket.send(bytesOf(frame), { binary: false }, onSent);
  if (refusal) return send({ type: "error", ...refusal });
  for (const frame of frames) send(frame);
  if (close === "end") socket.close();
  if (close === "reset") socket.ping("", false, () => socket.terminate());
  if (close === "keepAlive") keepAlive(socket, () => send({ type: "keepalive" }));
}

function serveWebSocket(socket, model, guarded) {
  let held = { id: undefined, input: [] };
  socket.on("error", () => {});
  socket.on("message", (data) =>
    guarded(socket, () => {
      const { previous_response_id: previous, input: news } = JSON.parse(data);
      if (previous && previous !== held.id) throw new Error(`${previous} is not this socket's last response`);
      const input = previous ? [...held.input, ...news] : news;
      const plan = model.plan({ input }, { isWebSocket: true, isHeld: Boolean(previous) });
      held = { id: `resp_${plan.reply.id}`, input: [...input, ...plan.wire.items(plan.reply)] };
      answerWebSocket(plan, socket);
    }),
  );
}

/** `complaints` collects what was wrong with the requests. */
export async function serve(model) {
  const complaints = [];
  function guarded(connection, answer) {
    try {
      answer();
    } catch (error) {
      complaints.push(error);
      (connection.terminate ?? connection.destroy).call(connection);
    }
  }

  const server = createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      if (response.socket?.writable)
        guarded(response, () => answerHttp(model.plan(JSON.parse(Buffer.concat(chunks))), response));
    });
  });
  const sockets = new WebSocketServer({ server });
  sockets.on("connection", (socket) => serveWebSocket(socket, model, guarded));
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    complaints,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
