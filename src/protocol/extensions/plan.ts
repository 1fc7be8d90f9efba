/** A plan that the model proposes in plan mode, in Markdown. */
export interface PlanItem {
  readonly type: "plan";
  readonly id: string;
  readonly text: string;
  /** Set when the stream ended in the middle of it. */
  readonly cutShort?: true;
}
