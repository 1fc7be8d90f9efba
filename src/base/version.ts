import { version } from "../../package.json";

export const VERSION: string = version;
/** The release of Codex whose formats Tiro speaks. */
export const CODEX_VERSION = "0.177.3";
