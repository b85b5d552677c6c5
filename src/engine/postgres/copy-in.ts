import type pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';

/** Feeds a `COPY … FROM STDIN`. `pipeline` would destroy the stream after an error, which the stream does not survive. */
export async function copyIn(client: pg.Client, sql: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const stream = client.query(copyFrom(sql));
  let failure: Error | undefined;
  let wake = () => {};
  stream.on('error', (error) => {
    failure = error;
    wake();
  });
  async function step(start: (done: () => void) => void): Promise<void> {
    if (!failure) {
      await new Promise<void>((resolve) => {
        wake = resolve;
        start(() => resolve());
      });
    }
    if (failure) throw failure;
  }
  for await (const chunk of chunks) await step((done) => stream.write(chunk, done));
  await step((done) => stream.end(done));
}
