/** A shader does not fit its pipeline, or says something that the RHI cannot read. */
export class WgslFault extends Error {}

/** For a question that may go unanswered. A `RangeError` is the stack's, from source that nests without end. */
export function unlessFaulty<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof WgslFault || error instanceof RangeError) return undefined;
    throw error;
  }
}
