import { TiroError } from "../../base/errors.ts";
import { shellJoin } from "../../base/text.ts";

/** What a server's `WWW-Authenticate` header asks for. */
export interface Challenge {
  readonly scope?: string;
  readonly resourceMetadataUrl?: URL;
}

export class LoginNeeded extends TiroError {
  readonly challenge: Challenge;

  /** `lackedScope` is set when there is a login, and it does not reach far enough. */
  constructor(server: string, challenge: Challenge, lackedScope?: string) {
    const scopes = lackedScope ? ["--scopes", lackedScope.trim().replace(/\s+/g, ",")] : [];
    const command = shellJoin(["tiro", "mcp", "login", server, ...scopes]);
    super(`it needs ${lackedScope ? "more access" : "a login"}. Run \`${command}\``);
    this.challenge = challenge;
  }
}
