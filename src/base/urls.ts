import { unescape as percentDecode } from "node:querystring";

export function httpUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url : undefined;
}

/** The value of a Basic authorization header, without the scheme's name. */
export function basicCredentials(url: URL): string | undefined {
  if (!url.username && !url.password) return undefined;
  return Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64");
}

/** A URL writes an IPv6 address in brackets, and a socket takes it without. */
export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

export function withBrackets(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}
