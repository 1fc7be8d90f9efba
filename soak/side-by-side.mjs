/** Calls `work` with each number from 0 to `count` - 1, `jobs` at a time. A failure lets no further one start. */
export async function sideBySide(count, jobs, work) {
  const failures = [];
  let next = 0;
  async function worker() {
    while (next < count && failures.length === 0) await work(next++).catch((error) => failures.push(error));
  }
  await Promise.all(Array.from({ length: jobs }, worker));
  if (failures.length > 0) throw failures[0];
}

export function countIn(counts, name) {
  counts[name] = (counts[name] ?? 0) + 1;
}
