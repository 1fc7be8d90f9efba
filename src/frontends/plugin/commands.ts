import type { Command } from "../cli/command.ts";
import type { FlagName } from "../cli/flags.ts";

const SHARED_FLAGS: readonly FlagName[] = ["json", "cd", "config", "profile", "enable", "disable"];
// Codex's -m names the marketplace here, and the parser knows -m as --model.
const NAMING_FLAGS: readonly FlagName[] = ["marketplace", "model", ...SHARED_FLAGS];

const loadSkills = () => import("./skills.ts");
const loadPlugins = () => import("./plugins.ts");
const loadMarketplaces = () => import("./marketplaces.ts");

export const PLUGIN_COMMANDS: readonly Command[] = [
  {
    path: ["skills"],
    usage: "[COMMAND]",
    summary: "List the skills, and say why any is left out",
    flags: SHARED_FLAGS,
    operands: 0,
    load: async () => (await loadSkills()).list,
  },
  {
    path: ["skills", "list"],
    usage: "",
    summary: "List the skills",
    flags: SHARED_FLAGS,
    operands: 0,
    load: async () => (await loadSkills()).list,
  },
  {
    path: ["skills", "enable"],
    usage: "NAME|PATH",
    summary: "Turn a skill on",
    flags: SHARED_FLAGS,
    operands: 1,
    load: async () => (await loadSkills()).enable,
  },
  {
    path: ["skills", "disable"],
    usage: "NAME|PATH",
    summary: "Turn a skill off",
    flags: SHARED_FLAGS,
    operands: 1,
    load: async () => (await loadSkills()).disable,
  },
  {
    path: ["plugin"],
    usage: "COMMAND",
    summary: "Install and manage plugins",
    flags: [],
    operands: 0,
  },
  {
    path: ["plugin", "add"],
    usage: "PLUGIN[@MARKETPLACE]",
    summary: "Install a plugin, or install it anew",
    flags: NAMING_FLAGS,
    operands: 1,
    load: async () => (await loadPlugins()).add,
  },
  {
    path: ["plugin", "list"],
    usage: "",
    summary: "List the installed plugins",
    flags: ["available", ...NAMING_FLAGS],
    operands: 0,
    load: async () => (await loadPlugins()).list,
  },
  {
    path: ["plugin", "remove"],
    usage: "PLUGIN[@MARKETPLACE]",
    summary: "Remove a plugin",
    flags: NAMING_FLAGS,
    operands: 1,
    load: async () => (await loadPlugins()).remove,
  },
  {
    path: ["plugin", "enable"],
    usage: "PLUGIN[@MARKETPLACE]",
    summary: "Turn a plugin on",
    flags: NAMING_FLAGS,
    operands: 1,
    load: async () => (await loadPlugins()).enable,
  },
  {
    path: ["plugin", "disable"],
    usage: "PLUGIN[@MARKETPLACE]",
    summary: "Turn a plugin off, and keep it installed",
    flags: NAMING_FLAGS,
    operands: 1,
    load: async () => (await loadPlugins()).disable,
  },
  {
    path: ["plugin", "marketplace"],
    usage: "COMMAND",
    summary: "Manage the marketplaces that plugins come from",
    flags: [],
    operands: 0,
  },
  {
    path: ["plugin", "marketplace", "add"],
    usage: "SOURCE",
    summary: "Add a folder, OWNER/REPO[@REF] or a git URL",
    flags: ["ref", "sparse", ...SHARED_FLAGS],
    operands: 1,
    load: async () => (await loadMarketplaces()).add,
  },
  {
    path: ["plugin", "marketplace", "list"],
    usage: "",
    summary: "List the marketplaces",
    flags: SHARED_FLAGS,
    operands: 0,
    load: async () => (await loadMarketplaces()).list,
  },
  {
    path: ["plugin", "marketplace", "upgrade"],
    usage: "[NAME]",
    summary: "Fetch them again, and update the plugins from them",
    flags: SHARED_FLAGS,
    operands: 1,
    load: async () => (await loadMarketplaces()).upgrade,
  },
  {
    path: ["plugin", "marketplace", "remove"],
    usage: "NAME",
    summary: "Remove one; its installed plugins stay",
    flags: SHARED_FLAGS,
    operands: 1,
    load: async () => (await loadMarketplaces()).remove,
  },
];
