/** Lines, or the characters of a text. */
type Sequence = readonly string[] | string;

/**
 * Each place where `pattern` starts, overlapping ones too. Knuth-Morris-Pratt reads a repetitive file only once,
 * where `indexOf` can take (file × pattern) steps.
 */
export function* occurrences<T extends Sequence>(items: T, pattern: T, from = 0): Generator<number> {
  const fallbacks = [0, 0];
  const advance = (matched: number, item: string | undefined): number => {
    let length = matched;
    while (length > 0 && pattern[length] !== item) length = fallbacks[length] ?? 0;
    return pattern[length] === item ? length + 1 : 0;
  };
  for (let index = 1; index < pattern.length; index++)
    fallbacks.push(advance(fallbacks[index] ?? 0, pattern[index]));

  let matched = 0;
  for (let index = from; index < items.length; index++) {
    if (matched === 0) index = items.indexOf(pattern[0] ?? "", index);
    if (index < 0) return;
    matched = advance(matched, items[index]);
    if (matched === pattern.length) yield index + 1 - matched;
  }
}

/** As `text.indexOf(wanted)`. */
export function firstOccurrence(text: string, wanted: string): number {
  const [first = -1] = wanted === "" ? [0] : occurrences(text, wanted);
  return first;
}
