// A request has a name, plain parameters and a plain result, so it can cross a socket as it is.
import type * as v from "valibot";

/** A table of requests, by name. */
export type RequestTable<Table> = { [Name in keyof Table]: { params: object; result: unknown } };

export interface Requester<Table extends RequestTable<Table>> {
  /** Checks `params`, and rejects with an error whose message is for the user. */
  request<Name extends keyof Table & string>(
    name: Name,
    params: Table[Name]["params"],
  ): Promise<Table[Name]["result"]>;
}

export interface Handler<Params, Result, Context> {
  readonly params: v.GenericSchema<unknown, Params>;
  /** For a thread's request: it is refused while a turn runs, and no turn starts until it is done. */
  readonly needsIdle?: true;
  run(params: Params, context: Context): Result | Promise<Result>;
}

export type Handlers<Table extends RequestTable<Table>, Context> = {
  readonly [Name in keyof Table]: Handler<Table[Name]["params"], Table[Name]["result"], Context>;
};
