export interface NameThreadRequests {
  /**
   * Has the model name a stored thread that has no name, if `tui.thread_names` allows it. It runs beside any turn.
   * Null if no name was given.
   */
  generateName: { params: object; result: string | null };
}
