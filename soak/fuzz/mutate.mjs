// Spoils real samples: as text with a format's own tokens, or as JSON, one value at a time.

const ODD_TEXT = [
  "\0",
  "\r",
  "\r\n",
  "\n",
  "\t",
  " ",
  "\\",
  '"',
  "'",
  "\ufeff",
  "\u2028",
  "\ud83d",
  "😀",
  "é",
];
const ODD_NUMBERS = ["0", "-1", "1.5", "1e999", "-1e999", "4294967296", "9007199254740993", "1e18"];
const ODD_JSON = [
  ...ODD_NUMBERS,
  ...["null", "true", "[]", "{}", "[null]", "[[]]", "[{}]", '[""]', '{"type":null}', '{"length":-1}'],
  ...['{"toString":null}', '[{"toString":null}]', '{"__proto__":{"type":"message"}}'],
  ...[
    '""',
    '" "',
    '"__proto__"',
    '"constructor"',
    '"toString"',
    '"\\u0000"',
    '"\\ud800"',
    '"%"',
    '"file://%"',
  ],
];
/** Past every stack, and long enough to show work that grows with the square of the input. */
const COUNTS = [3, 40, 700, 20_000];
const LONGEST_RUN = 200_000;
const HOLE = "a hole for raw JSON";

const timesFor = (text, dice) => Math.min(dice.pick(COUNTS), Math.ceil(LONGEST_RUN / (text.length + 1)));

function garbage(dice) {
  return Buffer.from(Array.from({ length: dice.below(60) }, () => dice.below(256))).toString("latin1");
}

/** Each gives what replaces `piece`, a short run of characters or a line. */
const TEXT_CHANGES = [
  () => "",
  (piece) => piece + piece,
  (piece, dice) => piece.repeat(timesFor(piece, dice)),
  (_piece, dice) => garbage(dice),
  (piece, dice) => dice.pick(ODD_TEXT) + piece,
  (piece, dice) => piece.replace(/\d+/, dice.pick(ODD_NUMBERS)),
  (piece, dice, { tokens }) => dice.pick(tokens) + piece,
  (_piece, dice, { tokens }) => dice.pick(tokens),
  (piece, dice, { tokens }) => {
    const token = dice.pick(tokens);
    return piece + token.repeat(timesFor(token, dice));
  },
  (piece, dice, { pairs = [["[", "]"]] }) => {
    const [open, close] = dice.pick(pairs);
    const depth = timesFor(open + close, dice);
    return open.repeat(depth) + piece + close.repeat(dice.chance(0.8) ? depth : 0);
  },
];

function changeText(text, dice, grammar) {
  const unit = dice.pick([/[\s\S]{1,7}/g, /\w+|\W/g, /\w+|\W/g, /[^\n]*\n|[^\n]+/g]);
  const pieces = text.match(unit) ?? [""];
  const index = dice.below(pieces.length);
  if (dice.chance(0.04)) return pieces.slice(0, index).join("");
  if (dice.chance(0.1)) return pieces.toSpliced(index, 0, dice.pick(pieces)).join("");
  return pieces.with(index, dice.pick(TEXT_CHANGES)(pieces[index], dice, grammar)).join("");
}

/** `grammar` has the format's `tokens`, and the `pairs` of them that nest. */
export function mutateText(sample, dice, grammar) {
  if (dice.chance(0.02)) return garbage(dice);
  let text = sample;
  for (let changes = dice.pick([1, 1, 2, 4]); changes > 0; changes--) text = changeText(text, dice, grammar);
  return text;
}

/** Every `[holder, key]` below a value. */
function placesIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

function oddJson(value, others, dice) {
  const json = JSON.stringify(value);
  const depth = dice.pick(COUNTS);
  const choices = [
    () => "[".repeat(depth) + json + "]".repeat(depth),
    () => '{"a":'.repeat(depth) + json + "}".repeat(depth),
    () => `[${Array(timesFor(json, dice)).fill(Array.isArray(value) ? json.slice(1, -1) || "0" : json)}]`,
    () => JSON.stringify(mutateText(typeof value === "string" ? value : json, dice, JSON_GRAMMAR)),
    () => JSON.stringify(dice.pick(others)),
  ];
  return dice.chance(0.5) ? dice.pick(ODD_JSON) : dice.pick(choices)();
}

const JSON_GRAMMAR = { tokens: ["{", "}", "[", "]", ",", ":", '"', "\\u", "null", "-", "e"] };

/** The JSON of `sample`, with one value removed or replaced; now and then, text that is no JSON at all. */
export function mutateJson(sample, dice) {
  if (dice.chance(0.1)) return mutateText(JSON.stringify(sample), dice, JSON_GRAMMAR);
  const root = [structuredClone(sample)];
  const places = placesIn(root);
  const [holder, key] = dice.pick(places);
  const others = places.map(([other, name]) => other[name]);
  const json = oddJson(holder[key], others, dice);
  holder[key] = holder !== root && dice.chance(0.15) ? undefined : HOLE;
  return JSON.stringify(root[0]).replace(`"${HOLE}"`, () => json);
}

/** The JSON of each record, with up to three of them spoilt, lost, repeated or moved. */
export function mutateRecords(records, dice) {
  const lines = records.map((record) => JSON.stringify(record));
  for (let changes = dice.pick([1, 1, 2, 3]); changes > 0; changes--) {
    const index = dice.below(lines.length);
    if (dice.chance(0.8)) lines[index] = mutateJson(records[index] ?? {}, dice);
    else lines.splice(index, dice.below(2), ...(dice.chance(0.7) ? [dice.pick(lines)] : []));
  }
  return lines;
}
