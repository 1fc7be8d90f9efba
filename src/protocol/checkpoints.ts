// The requests about checkpoints and worktrees.

export type CheckpointRequests = Record<never, never>;
