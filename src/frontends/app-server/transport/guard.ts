// Who may connect to a listener.
import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync } from "node:fs";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { realPath } from "../../../base/paths.ts";
import { writePrivateFile } from "../../../base/private-files.ts";
import type { ProcessEnv } from "../../../config/config.ts";
import { readUserFile } from "../../../config/toml.ts";
import { type Arguments, UsageError } from "../../cli/arguments.ts";
import { type Address, defaultTokenFile, isLoopback } from "./address.ts";
import { checkOutsideProjects, exposureOf } from "./exposure.ts";

export interface Guard {
  /** For whoever starts the server. It holds no secret. */
  readonly description: string;
  readonly takesHomeToken?: boolean;
  admits(token: string | undefined): boolean;
}

const MIN_SECRET_BYTES = 32;
const FLAGS_OF_MODE = {
  "capability-token": ["ws-token-file", "ws-token-sha256"],
  "signed-bearer-token": ["ws-shared-secret-file", "ws-issuer", "ws-audience", "ws-max-clock-skew-seconds"],
} as const;

const Header = v.object({ alg: v.literal("HS256") });
const Claims = v.object({
  exp: v.number(),
  nbf: v.optional(v.number()),
  iss: v.optional(v.string()),
  aud: v.optional(v.union([v.string(), v.array(v.string())])),
});

export function chooseGuard(args: Arguments, address: Address, env: ProcessEnv): Guard {
  const mode = args.value("ws-auth") ?? (address.type === "unix" ? "none" : "capability-token");
  for (const [owner, flags] of Object.entries(FLAGS_OF_MODE)) {
    const stray = owner === mode ? undefined : flags.find((flag) => args.has(flag));
    if (stray) throw new UsageError(`--${stray} needs --ws-auth ${owner}.`);
  }
  if (mode === "capability-token") return tokenGuard(args, env);
  if (mode === "signed-bearer-token") return signatureGuard(args, env);
  if (address.type === "unix" && !args.has("ws-auth")) checkOutsideProjects(address.path, env);
  if (address.type === "unix") return { description: "Only your user can connect.", admits: () => true };
  if (!isLoopback(address.url))
    throw new UsageError("--ws-auth none would let the network run commands as you. Listen on 127.0.0.1.");
  return { description: "Any program on this machine can connect, and act as you.", admits: () => true };
}

function tokenGuard(args: Arguments, env: ProcessEnv): Guard {
  const hex = args.value("ws-token-sha256");
  if (hex !== undefined) {
    if (args.has("ws-token-file") || !/^[0-9a-f]{64}$/i.test(hex))
      throw new UsageError("--ws-token-sha256 takes 64 hex digits, and no --ws-token-file beside it.");
    return digestGuard(Buffer.from(hex, "hex"), "Clients need the token with that digest.");
  }
  const file = args.value("ws-token-file") ?? defaultTokenFile(env);
  if (!args.has("ws-token-file") && !existsSync(file))
    writePrivateFile(file, `${randomBytes(MIN_SECRET_BYTES).toString("base64url")}\n`);
  const description = `Clients need the token in ${file}${exposureOf(file, env)}`;
  const takesHomeToken = realPath(file) === realPath(defaultTokenFile(env));
  return { ...digestGuard(sha256(readSecret(file)), description), takesHomeToken };
}

function digestGuard(digest: Buffer, description: string): Guard {
  return { description, admits: (token) => token !== undefined && timingSafeEqual(sha256(token), digest) };
}

function signatureGuard(args: Arguments, env: ProcessEnv): Guard {
  const file = args.value("ws-shared-secret-file");
  if (file === undefined)
    throw new UsageError("--ws-auth signed-bearer-token needs --ws-shared-secret-file.");
  const secret = readSecret(file);
  if (Buffer.byteLength(secret) < MIN_SECRET_BYTES)
    throw new TiroError(`The secret in ${file} is too short. Use at least ${MIN_SECRET_BYTES} bytes.`);
  const skew = args.value("ws-max-clock-skew-seconds") ?? "30";
  if (!/^\d+$/.test(skew)) throw new UsageError("--ws-max-clock-skew-seconds takes a count.");
  const issuer = args.value("ws-issuer");
  const audience = args.value("ws-audience");

  return {
    description: `Clients need a token signed with the secret in ${file}${exposureOf(file, env)}`,
    admits(token = "") {
      const claims = signedClaims(token, secret);
      if (!claims) return false;
      const now = Date.now() / 1000;
      const isCurrent = now <= claims.exp + Number(skew) && now >= (claims.nbf ?? 0) - Number(skew);
      const isForUs = audience === undefined || [claims.aud].flat().includes(audience);
      return isCurrent && isForUs && (issuer === undefined || claims.iss === issuer);
    },
  };
}

function signedClaims(token: string, secret: string): v.InferOutput<typeof Claims> | undefined {
  const [header = "", payload = ""] = token.split(".");
  const signed = `${header}.${payload}`;
  const genuine = `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;
  if (!timingSafeEqual(sha256(token), sha256(genuine))) return undefined;
  const decode = (part: string): unknown => JSON.parse(Buffer.from(part, "base64url").toString());
  try {
    v.parse(Header, decode(header));
    return v.parse(Claims, decode(payload));
  } catch {
    return undefined;
  }
}

function readSecret(file: string): string {
  const secret = readUserFile(file)?.trim();
  if (!secret) throw new TiroError(`${file} is missing or empty. Write a long random text into it.`);
  return secret;
}

function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
