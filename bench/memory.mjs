import fs from "node:fs";

/** A process may exit between being listed and being read. */
function readProcessStatus(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/status`, "utf8");
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return "";
    throw error;
  }
}

function listProcesses() {
  const pids = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => {
    const status = readProcessStatus(pid);
    return {
      pid: Number(pid),
      parent: Number(status.match(/^PPid:\s+(\d+)/m)?.[1]),
      peakKb: Number(status.match(/^VmHWM:\s+(\d+)/m)?.[1] ?? 0),
    };
  });
}

function treePeakKb(root, processes) {
  const children = processes.filter(({ parent }) => parent === root.pid);
  return children.reduce((sum, child) => sum + treePeakKb(child, processes), root.peakKb);
}

/** The peak resident memory of a running process, plus that of each descendant that is still alive. */
export function peakMemoryMb(pid) {
  const processes = listProcesses();
  const root = processes.find((candidate) => candidate.pid === pid);
  return treePeakKb(root, processes) / 1024;
}
