import type { Config, Homes, ProcessEnv } from "../config/config.ts";
import type { Installation } from "../environment/local/installation.ts";
import type { EngineRequests } from "../protocol/client.ts";
import type { Handlers } from "../protocol/requester.ts";
import type { ConfigRequest } from "../protocol/requests.ts";
import type { Feature } from "./feature.ts";

/** What the handler of a request to the engine may use. */
export interface RequestContext {
  readonly env: ProcessEnv;
  readonly homes: Homes;
  readonly installation: Installation;
  /** For a thread that the handler opens itself. */
  readonly modelFeatures: Host["modelFeatures"];
  readonly forgetTurns: Host["forgetTurns"];
  readConfig(request: ConfigRequest): Config;
  /** Settles the model where that depends on which local server is running. */
  findModel(config: Config): Promise<Config>;
}

export type LoadHandlers = () => Promise<Partial<Handlers<EngineRequests, RequestContext>>>;

/** What the engine is given by the program that hosts it. */
export interface Host {
  readonly env: ProcessEnv;
  readonly installation: Installation;
  readonly features: readonly Feature[];
  /** The features that some model cannot work without. Side threads get these too. */
  readonly modelFeatures?: readonly Feature[];
  /** Removes what features keep of the turns of a thread that has been deleted. */
  readonly forgetTurns?: (home: string, turnIds: readonly string[]) => Promise<void>;
  /** The requests that features add. They are loaded in order, until one has the request at hand. */
  readonly requests?: readonly LoadHandlers[];
}
