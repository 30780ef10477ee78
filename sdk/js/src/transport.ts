/** One operation, as the binary is asked for it. `--json` and the client's task are added. */
export interface Command {
  /** The subcommand, such as `["effect", "begin"]`. */
  name: string[];
  /** By name, without the dashes. A list repeats its flag. */
  flags?: Record<string, string | number | boolean | string[] | undefined>;
  /** Never read as flags. */
  args?: string[];
  stdin?: string;
  /** Says that a result which is printed counts, whatever the exit status. */
  anyStatus?: boolean;
}

/** The same operation, as a server is asked for it. */
export interface Route {
  /** Segments under the project's address, not yet escaped. */
  path: string[];
  query?: Record<string, string | number | boolean | undefined>;
  /** With a body, the request is a POST. */
  body?: unknown;
  /** Says that a POST changes nothing, so that the server need not keep its reply for a repeat. */
  readOnly?: boolean;
}

/** Carries an operation to a ledger, and returns the JSON of its result or throws a `BatonError`. */
export type Transport = (command: Command, route: Route) => Promise<unknown>;
