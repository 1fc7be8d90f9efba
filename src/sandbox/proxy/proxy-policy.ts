import type { HostPattern, ManagedNetwork } from "../../config/config.ts";

/** Where a command wants to connect. */
export interface Destination {
  /** Normalised: lower case, punycode, no trailing dot, an IP address in its canonical form. */
  readonly host: string;
  readonly port: number;
  readonly protocol: "http" | "https" | "socks5";
}

export interface HostRuling {
  readonly isAllowed: boolean;
  readonly reason: string;
  /** The file and line, or the config key, that ruled. */
  readonly source?: string;
}

export interface HostLists extends ManagedNetwork {
  /** Hosts to ask about even if the allow list has them. */
  readonly prompted?: readonly HostPattern[];
}

/** What the proxy of one command lets through. */
export interface ProxyPolicy {
  /** Asked for each connection, since an answer can add to the lists. */
  network(): HostLists;
  /** Rules on a public host that no list names, or on a prompted one. The signal aborts when the command ends. */
  askAbout(destination: Destination, signal: AbortSignal): Promise<HostRuling>;
  /** Hears every ruling that the proxy makes itself, so not those of `askAbout`. */
  onRuling(destination: Destination, ruling: HostRuling): void;
}
