import { withoutPasswords } from './passwords.ts';

/** A failure that the user can mend. It is shown as its message and hint, never with a stack trace. */
export class MapwrightError extends Error {
  override readonly name: string = 'MapwrightError';
  readonly hint: string | undefined;

  constructor(message: string, hint?: string) {
    super(message);
    this.hint = hint;
  }
}

/** A command was called wrongly: an unknown target, environment or parameter, or a malformed option. */
export class UsageError extends MapwrightError {
  override readonly name = 'UsageError';

  /** The message quotes what was typed, which may be a URL in the wrong place. */
  constructor(message: string, hint?: string) {
    super(withoutPasswords(message), hint);
  }
}

/** A value that the stages before this one guarantee. Its absence is a bug in Mapwright. */
export function present<T>(value: T | undefined): T {
  if (value === undefined) throw new Error('Internal error: a checked value is missing.');
  return value;
}

/** A load that would lose what its target holds. The target is blocked. */
export class Refusal extends MapwrightError {}

/** A failure whose message may quote a value from the data. */
export class DataError extends MapwrightError {
  /** What to say in its place where the data is personal. */
  readonly discreet: MapwrightError;

  constructor(message: string, hint?: string, discreet?: MapwrightError) {
    super(message, hint);
    this.discreet =
      discreet ??
      new MapwrightError(
        'The engine failed on a value. Its message is withheld, because it may hold personal data.',
        "Look at the `sql` in this target and its sources: Mapwright's own rules raise no such error.",
      );
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
