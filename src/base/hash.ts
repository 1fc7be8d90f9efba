/** FNV-1a, in hex. It tells texts apart and guards nothing, and so spares every start the cost of `node:crypto`. */
export function quickHash(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16);
}
