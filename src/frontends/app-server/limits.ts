const MEBIBYTE = 1024 * 1024;

/** One message from a client. It leaves room for several images. */
export const MAX_MESSAGE_BYTES = 64 * MEBIBYTE;
/** The text of one input, as in Codex. */
export const MAX_INPUT_CHARS = 1_048_576;
/** What a client may leave unread before it is dropped. */
export const MAX_BACKLOG_BYTES = 64 * MEBIBYTE;
/** One client's requests that wait for an answer. */
export const MAX_OPEN_REQUESTS = 4096;
/** One client's named commands of `command/exec`, and as many of `process/spawn`. */
export const MAX_CLIENT_COMMANDS = 256;
/** A file that `fs/readFile` sends. In base64 it still fits one message. */
export const MAX_FILE_BYTES = 32 * MEBIBYTE;
