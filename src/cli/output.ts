import picocolors from 'picocolors';

export type Colors = ReturnType<typeof picocolors.createColors>;

export interface Output {
  readonly isTerminal: boolean;
  readonly colors: Colors;
  /** Waits until the text is taken, so that a slow reader slows us. False once the reader has gone, as `head` does. */
  write(text: string): Promise<boolean>;
  /** Writes text that is not worth waiting or failing for. */
  post(text: string): void;
}

const readerHasGone = new Set(['EPIPE', 'ECONNRESET', 'EOF', 'ERR_STREAM_DESTROYED']);

function createOutput(stream: NodeJS.WriteStream): Output {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const isTerminal = stream.isTTY === true && TERM !== 'dumb';
  // A failed write is handled in its callback, but the event would end the process if nothing listened.
  stream.on('error', () => {});
  return {
    isTerminal,
    // Left to itself, picocolors decides once for both streams, and colours files on Windows and in CI.
    colors: picocolors.createColors(!NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isTerminal)),
    write: (text) =>
      new Promise((resolve, reject) => {
        stream.write(text, (error?: NodeJS.ErrnoException | null) => {
          if (error && !readerHasGone.has(error.code ?? '')) reject(error);
          else resolve(!error);
        });
      }),
    post: (text) => void stream.write(text),
  };
}

export const stdout = createOutput(process.stdout);
export const stderr = createOutput(process.stderr);

/** The document takes one line, so that a stream of them from `check --watch` is JSON Lines. */
export function printJson(document: object): Promise<boolean> {
  return stdout.write(`${JSON.stringify(document)}\n`);
}

/** Asks for the next piece only when the last is taken, and for no more once the reader has gone. */
export async function printPieces(pieces: AsyncIterable<string>): Promise<void> {
  for await (const piece of pieces) if (!(await stdout.write(piece))) return;
}
