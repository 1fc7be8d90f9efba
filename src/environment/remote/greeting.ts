// The server's first words. A login may print anything before them.
import { VERSION } from "../../base/version.ts";

/** Raised whenever a message changes. */
export const PROTOCOL = 1;

/** Its form never changes, so that any two releases can tell that they differ. */
export const GREETING = `\ntiro-exec-server protocol ${PROTOCOL} version ${VERSION}\n`;

export const GREETING_PATTERN = /tiro-exec-server protocol (\d{1,9}) version ([!-~]{1,64})\r?\n/;
