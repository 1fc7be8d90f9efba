// Esc Esc: back to before a turn.
import { TiroError } from "../../../base/errors.ts";
import type { Restoration } from "../../../protocol/checkpoints.ts";
import type { Rewind, ThreadRequests } from "../../../protocol/thread-requests.ts";
import type { App } from "../app.ts";
import { choose, matching } from "../dialogs/choice.ts";
import { plural, shortPath } from "../format.ts";
import { excerpt, fit, hang, safe } from "../layout.ts";
import { dim } from "../style.ts";
import { note, warning } from "../transcript/cell.ts";
import { requireIdle } from "./command.ts";

type Rewound = ThreadRequests["rewind"]["result"];

const SCOPES = [
  { label: "Files and conversation", value: { files: true, conversation: true } },
  {
    label: "Conversation only",
    detail: "The files stay as they are",
    value: { files: false, conversation: true },
  },
  { label: "Files only", detail: "The conversation stays", value: { files: true, conversation: false } },
];

export async function rewind(app: App): Promise<void> {
  requireIdle(app);
  const { ui, session } = app;
  if (session.prompts.length === 0) throw new TiroError("There is no turn to go back to yet.");
  const options = session.prompts.toReversed().map((prompt, index) => ({
    label: excerpt(prompt.text),
    detail: `${plural(index + 1, "turn")} back`,
    value: prompt,
  }));
  const prompt = await choose(ui, {
    title: "Rewind to before…",
    options,
    search: (query) => matching(options, query),
  });
  if (!prompt) return;
  const body = (width: number): string[] => [fit(dim(`  To before: ${excerpt(prompt.text)}`), width)];
  const scope = await choose(ui, { title: "What should go back?", body, options: SCOPES });
  const result = scope && (await askEngine(app, { beforeTurnId: prompt.turnId, ...scope }));
  if (!scope || !result) return;

  if (scope.conversation) {
    session.replay(await app.client.request("readThread", { query: app.threadQuery }), "Rewound");
    ui.composer.restore(ui.composer.folded(prompt.text));
  }
  report(app, result, scope.files);
}

/** The engine will not overwrite what the user has changed since, unless told to. */
async function askEngine(app: App, asked: Rewind): Promise<Rewound | undefined> {
  const { ui, session } = app;
  try {
    return await session.thread.request("rewind", asked);
  } catch (error) {
    const forced = asked.files ? await tryForced(app, asked).catch(() => undefined) : undefined;
    if (!forced || forced.conflicts.length + forced.notes.length === 0) throw error;
    const changed = forced.conflicts.map(
      (path) => `${shortPath(path, app.transcript.cwd)} has changed since.`,
    );
    const force = await choose(ui, {
      title: "The files were not restored",
      body: (width) => hang("  ", [...changed, ...forced.notes.map(safe)].join("\n"), width),
      options: [
        { label: "Leave everything as it is", value: false },
        { label: "Restore them anyway", detail: "Your version is saved first", value: true },
      ],
    });
    return force ? session.thread.request("rewind", { ...asked, force }) : undefined;
  }
}

/** What `force` would do. Nothing is written. */
async function tryForced({ client, config, threadQuery: query }: App, asked: Rewind): Promise<Restoration> {
  const { turns } = await client.request("readThread", { query });
  const toTurn = turns.findIndex(({ id }) => id === asked.beforeTurnId) + 1;
  return client.request("undoTurns", { config, query, toTurn, force: true, dryRun: true });
}

function report({ transcript }: App, { restored, notes, branchThreadId }: Rewound, hadFiles: boolean): void {
  const names = restored.map((path) => shortPath(path, transcript.cwd)).join(", ");
  const lines = [
    hadFiles && (names ? `Restored ${names}` : "No file had changed"),
    branchThreadId && `To get the dropped turns back: /resume ${branchThreadId}`,
  ];
  transcript.add(note(lines.filter(Boolean).join("\n")));
  for (const text of notes) transcript.add(warning(text));
}
