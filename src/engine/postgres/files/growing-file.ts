import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';

const chunkBytes = 1 << 20;
const pollMillis = 2;

/** Reads a file while it is being written, to the end that it has once `writing` has settled. */
export async function* followFile(path: string, writing: Promise<unknown>): AsyncGenerator<Buffer> {
  let written = false;
  const note = () => {
    written = true;
  };
  writing.then(note, note);
  // Only the writer may create it: DuckDB fails if it appears between its look and its opening.
  while (!written && !existsSync(path)) await setTimeout(pollMillis);
  const file = await open(path, written ? 'a+' : 'r');
  try {
    for (let position = 0; ; ) {
      const wasWritten = written;
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(chunkBytes), 0, chunkBytes, position);
      position += bytesRead;
      if (bytesRead > 0) yield buffer.subarray(0, bytesRead);
      else if (wasWritten) return;
      else await setTimeout(pollMillis);
    }
  } finally {
    await file.close();
  }
}
