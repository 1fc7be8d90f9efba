// The memory of a process and its descendants together, with shared pages counted once.
import fs from "node:fs";

const SAMPLE_EVERY_MS = 200;
const HAS_NOT_EXECUTED = 0x40;

/** A process may exit between being listed and being read. */
function unlessGone(read) {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES"].includes(error.code)) return "";
    throw error;
  }
}

const readOf = (pid, name) => unlessGone(() => fs.readFileSync(`/proc/${pid}/${name}`, "utf8"));
const kbIn = (text, field) => Number(text.match(new RegExp(`^${field}:\\s+(\\d+)`, "m"))?.[1] ?? 0);

function listProcesses() {
  const pids = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => {
    const stat = readOf(pid, "stat");
    const [, parent, , , , , flags] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { pid: Number(pid), parent: Number(parent), isCopy: (Number(flags) & HAS_NOT_EXECUTED) !== 0 };
  });
}

function descendantsOf(pid, processes) {
  const children = processes.filter(({ parent }) => parent === pid);
  return children.flatMap((child) => [child, ...descendantsOf(child.pid, processes)]);
}

/**
 * Anonymous pages are split among the processes that share them. Pages of files count once for each program, by
 * its largest process: splitting those would give half of Node's code to the benchmark itself.
 */
function treeMemoryKb(root) {
  // Between vfork and exec, a child reports all of its parent's pages as its own.
  const helpers = descendantsOf(root, listProcesses()).filter(
    ({ parent, isCopy }) => parent !== root || !isCopy,
  );
  const codeKb = new Map();
  let dataKb = 0;
  for (const pid of [root, ...helpers.map((helper) => helper.pid)]) {
    const pages = readOf(pid, "smaps_rollup");
    const program = unlessGone(() => fs.readlinkSync(`/proc/${pid}/exe`));
    dataKb += kbIn(pages, "Pss_Anon") + kbIn(pages, "Pss_Shmem");
    codeKb.set(program, Math.max(codeKb.get(program) ?? 0, kbIn(pages, "Rss") - kbIn(pages, "Anonymous")));
  }
  return [...codeKb.values()].reduce((sum, kb) => sum + kb, dataKb);
}

/** Samples until the returned function is called, which gives the largest sample in MB. */
export function watchTreeMemory(root) {
  let peakKb = 0;
  const sample = () => {
    peakKb = Math.max(peakKb, treeMemoryKb(root));
  };
  const timer = setInterval(sample, SAMPLE_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    sample();
    return peakKb / 1024;
  };
}
