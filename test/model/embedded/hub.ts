// A stand-in for Hugging Face on loopback.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

export async function listen(w, handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  w.defer(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Sends `bytes`, or the range that was asked for. With `cutAfter`, the connection breaks after so many. */
export function sendFile(request, response, bytes, cutAfter = undefined) {
  const start = Number(/^bytes=(\d+)-$/.exec(request.headers.range ?? "")?.[1] ?? 0);
  response.writeHead(start > 0 ? 206 : 200, {
    "content-length": bytes.length - start,
    ...(start > 0 && { "content-range": `bytes ${start}-${bytes.length - 1}/${bytes.length}` }),
  });
  if (cutAfter === undefined) response.end(bytes.subarray(start));
  else response.write(bytes.subarray(start, start + cutAfter), () => response.socket.end());
}

/** Serves `files` as the repository acme/tiny. `serve` answers for a file; `lfs` overrides what is listed. */
export async function startHub(w, files, { serve = sendFile, lfs = {} } = {}) {
  const listing = Object.entries(files).map(([path, bytes]) => ({
    type: "file",
    path,
    lfs: { oid: createHash("sha256").update(bytes).digest("hex"), size: bytes.length, ...lfs },
  }));
  const hub = await listen(w, (request, response) => {
    const { pathname } = new URL(request.url, "http://hub");
    const bytes = files[pathname.replace("/acme/tiny/resolve/main/", "")];
    if (bytes) serve(request, response, bytes);
    else if (pathname !== "/api/models/acme/tiny/tree/main")
      response.writeHead(404).end("Repository not found");
    else response.end(JSON.stringify([{ type: "file", path: "README.md", size: 9 }, ...listing]));
  });
  return { ...hub, downloads: () => hub.requests.filter(({ url }) => url.includes("/resolve/")) };
}
