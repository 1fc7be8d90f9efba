// The SDK's errors, in words that say what to do.
import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  UrlElicitationRequiredError,
} from "@modelcontextprotocol/client";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { LoginNeeded } from "./login-needed.ts";
import { hasOwnToken } from "./saved-login.ts";
import type { ServerSettings } from "./settings.ts";
import type { Link } from "./transports.ts";

const LONGEST_MESSAGE = 2000;

export function explainFailure(error: unknown, settings: ServerSettings, link: Link): TiroError {
  if (error instanceof LoginNeeded) return error;
  const usesLogin = !hasOwnToken(settings);
  if (usesLogin && statusOf(error) === 401) return new LoginNeeded(settings.name, {});
  if (usesLogin && error instanceof InsufficientScopeError) {
    const { requiredScope: scope, resourceMetadataUrl } = error;
    return new LoginNeeded(settings.name, { scope, resourceMetadataUrl }, scope);
  }
  const words = link
    .secrets()
    .reduce((text, secret) => text.replaceAll(secret, "***"), wordsFor(error, link));
  return new TiroError(words.slice(0, LONGEST_MESSAGE));
}

function wordsFor(error: unknown, link: Link): string {
  const status = statusOf(error);
  if (status === 401 || status === 403) return `it refused the request with HTTP ${status}. Check its token`;
  if (status !== undefined)
    return `it answered with HTTP ${status} (${describeError(error).replace(/\s+/g, " ")})`;
  if (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed)
    return link.ending() ?? "the connection to it broke";
  if (error instanceof UrlElicitationRequiredError)
    return error.elicitations
      .map(({ message, url }) => `the user must first visit ${url}: ${message}`)
      .join("; ");
  if (isNetworkError(error))
    return `it cannot be reached (${describeError(error) || errorCode(error)}). Check its url`;
  return describeError(error);
}

function statusOf(error: unknown): number | undefined {
  return error instanceof SdkHttpError ? error.status : undefined;
}

export function isNetworkError(error: unknown): boolean {
  return /^E[A-Z_]+$/.test(errorCode(error) ?? "") && !(error instanceof SdkError);
}

/** The protocol asks for a 404. Many servers send a 400 that says so. */
export function isSessionLost(error: unknown): boolean {
  return statusOf(error) === 404 || (statusOf(error) === 400 && /session/i.test(describeError(error)));
}

/** A server that speaks only the protocol of 2026 or later has no `initialize`. */
export function isHandshakeRefused(error: unknown): boolean {
  return error instanceof ProtocolError || statusOf(error) === 400;
}
