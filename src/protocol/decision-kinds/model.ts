import type { Kind } from "./kind.ts";

export const MODEL_KINDS = {
  model: {
    about: "which model answers, and how it is reached",
    outcomes: {
      picked: {
        by: ["code"],
        rule: "Nothing is configured, or `--oss` names no server, so the keys in the environment or a running local server decide.",
      },
      switched: {
        by: ["user"],
        rule: "The thread goes on with another model. Reasoning from the earlier one is not sent to it.",
      },
      replaced: {
        by: ["code"],
        rule: "Your own catalog lacks the model, and the client allows the catalog's default in its place.",
      },
      rerouted: { by: ["server"], rule: "The server answered with another model than was asked for." },
      downgraded: {
        by: ["code"],
        rule: "The server refused a transport, a field, a schema or past reasoning, so the request goes without it or in another form.",
      },
    },
  },
  audio: {
    about: "a clip on its way to the model",
    outcomes: {
      omitted: {
        by: ["code"],
        rule: "It is no audio or too large, or the model does not take its format. A note stands in its place.",
      },
      refused: {
        by: ["server"],
        rule: "The server refused a request over a clip, and took it with a note in the clip's place.",
      },
    },
  },
  image: {
    about: "an image on its way to the model",
    outcomes: {
      resized: { by: ["code"], rule: "It is larger than models take." },
      omitted: {
        by: ["code"],
        rule: "It cannot be read, or the model takes no images. A note stands in its place.",
      },
      refused: {
        by: ["server"],
        rule: "The server refused a request over an image, and took it with a note in the image's place.",
      },
    },
  },
  cell: {
    about: "a JavaScript cell of code mode",
    outcomes: {
      stopped: {
        by: ["code", "model"],
        rule: "It passed its limit of memory, time, output or calls, its turn ended, or the model ended it.",
      },
    },
  },
  retry: {
    about: "a failed request to the model",
    outcomes: {
      retried: { by: ["code"], rule: "The failure may pass, and the provider's retry limit is not reached." },
      stopped: { by: ["code"], rule: "Asking again cannot help, or the limit is reached." },
    },
  },
} as const satisfies Record<string, Kind>;
