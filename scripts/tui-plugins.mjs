// pi-tui builds its Unicode tables as it loads, which would double the time to the first frame.

const LIBRARY = /[\\/]pi-tui[\\/]dist[\\/]/;
const UTILS = /[\\/]pi-tui[\\/]dist[\\/]utils\.js$/;

const LAZY = `
function lazily(make, method) {
  let made;
  return { [method]: (...args) => (made ??= make())[method](...args) };
}`;

// Compiling \p{RGI_Emoji} takes over 100 ms. These are the clusters that terminals draw two cells wide.
const WIDE_EMOJI = String.raw`/^(?:\p{Emoji_Presentation}|\p{Emoji}[\uFE0F\p{Emoji_Modifier}])/u`;

const REWRITES = [
  [/\/\^\\p\{RGI_Emoji\}\$\/v/g, () => WIDE_EMOJI],
  [/new Intl\.Segmenter\(.*\)(?=;)/g, (made) => `lazily(() => ${made}, "segment")`],
  [
    /(?<=const (?:zeroWidth|nonPrintingChar|markChar|terminalSpacingMark|rgiEmoji)Regex = ).*(?=;)/g,
    (made) => `lazily(() => ${made}, "test")`,
  ],
];

function deferTables(code) {
  let rewritten = code;
  for (const [pattern, replace] of REWRITES) {
    const next = rewritten.replace(pattern, replace);
    if (next === rewritten) throw new Error(`pi-tui no longer has ${pattern}. Update tui-plugins.mjs.`);
    rewritten = next;
  }
  return rewritten + LAZY;
}

export const tuiPlugins = [
  {
    name: "lean-pi-tui",
    transform: {
      filter: { id: LIBRARY },
      // Without side effects, its index brings in only what is used.
      handler: (code, id) => ({ code: UTILS.test(id) ? deferTables(code) : code, moduleSideEffects: false }),
    },
  },
];
