/** What baton said when it did not do what was asked, or why it could not be reached. */
export class BatonError extends Error {
  override readonly name = "BatonError";

  constructor(
    /** `invalid` input and `refused` requests change nothing. After `failed`, a write may or may not have been made. */
    readonly code: "invalid" | "refused" | "failed",
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
