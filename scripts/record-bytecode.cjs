// Preloaded into a rehearsal. At its end, each chunk's bytecode is saved with the functions that have run.
const { writeFileSync } = require("node:fs");
const vm = require("node:vm");

vm.Script = class extends vm.Script {
  constructor(source, options) {
    super(source, options);
    process.on("exit", () => writeFileSync(`${options.filename}.v8`, this.createCachedData()));
  }
};
