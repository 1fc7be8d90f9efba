// An HTTP server that wants a token, with the OAuth server that hands one out. It also answers as a proxy would.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export async function startGuardedServer(w) {
  const state = {
    requests: [],
    tokens: new Set(),
    sessions: new Set(),
    serial: 0,
    refreshToken: "",
    scope: "",
    challenge: "",
    url: "",
  };
  const json = (response, status, body, headers = {}) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

  function authorize({ searchParams: query }, response) {
    Object.assign(state, { challenge: query.get("code_challenge"), scope: query.get("scope") });
    response
      .writeHead(302, { location: `${query.get("redirect_uri")}?code=granted&state=${query.get("state")}` })
      .end();
  }

  function token(form, response) {
    const proof = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    const isValid = form.has("refresh_token")
      ? form.get("refresh_token") === state.refreshToken
      : proof === state.challenge;
    if (!isValid) return json(response, 400, { error: "invalid_grant" });
    const access_token = `access-token-${++state.serial}`;
    state.tokens.add(access_token);
    state.refreshToken = `refresh-token-${state.serial}`;
    return json(response, 200, { access_token, token_type: "Bearer", refresh_token: state.refreshToken });
  }

  function mcp({ headers }, { id, method, params }, response) {
    const refuse = (status, fields) =>
      json(response, status, { got: headers.authorization }, { "www-authenticate": `Bearer ${fields}` });
    if (!state.tokens.has(headers.authorization?.replace("Bearer ", ""))) return refuse(401, 'scope="read"');
    if (params?.name === "edit" && !state.scope.includes("write"))
      return refuse(403, 'error="insufficient_scope", scope="write"');
    if (params?.name === "leak") return refuse(500, "");
    const session = method === "initialize" ? `session-${++state.serial}` : headers["mcp-session-id"];
    if (method === "initialize") state.sessions.add(session);
    if (!state.sessions.has(session)) return json(response, 404, {});
    if (id === undefined) return response.writeHead(202).end();
    const results = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "guarded", version: "1" },
      },
      "tools/list": {
        tools: ["view", "edit", "leak"].map((name) => ({ name, inputSchema: { type: "object" } })),
      },
      "tools/call": { content: [{ type: "text", text: `ran ${params?.name}` }] },
    };
    return json(
      response,
      200,
      { jsonrpc: "2.0", id, result: results[method] },
      { "mcp-session-id": session },
    );
  }

  const server = createServer(async (request, response) => {
    state.requests.push(request);
    const url = new URL(request.url, state.url);
    const { origin, pathname } = url;
    const body = await text(request);
    if (pathname === "/mcp")
      return request.method === "POST" ? mcp(request, JSON.parse(body), response) : json(response, 405, {});
    if (pathname === "/authorize") return authorize(url, response);
    if (pathname === "/token") return token(new URLSearchParams(body), response);
    if (pathname === "/register")
      return json(response, 201, { ...JSON.parse(body), client_id: "registered" });
    if (pathname.includes("oauth-protected-resource"))
      return json(response, 200, { resource: state.url, authorization_servers: [origin] });
    return json(response, 200, {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  w.defer(() => server.close().closeAllConnections());
  state.url = `http://127.0.0.1:${server.address().port}/mcp`;
  return state;
}
