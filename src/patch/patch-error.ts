/** A patch that cannot be read or placed. The message is for the model: what is wrong, then what to fix. */
export class PatchError extends Error {}
