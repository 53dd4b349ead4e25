/** Text that cannot be used. The twin of InputError in model/errors.py. */
export class InputError extends Error {
  /**
   * @param {"empty" | "too_long_source" | "too_long_target" | "overflow"} cause a key of the string table's [note]
   * @param {Record<string, number>} details what fills that line in
   */
  constructor(cause, details = {}) {
    super(cause);
    this.cause = cause;
    this.details = details;
  }
}
