import { randomBytes } from 'node:crypto';
import pg from 'pg';

/** Runs statements on a connection of their own, and gives the last one's rows as lists. */
export async function execute(url, sql) {
  const client = new pg.Client(url);
  client.on('error', () => {});
  try {
    await client.connect();
    return [await client.query({ text: sql, rowMode: 'array' })].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

/** Creates an empty database on the server of a URL. */
export async function createDatabase(serverUrl, options = '') {
  const name = `scratch_${randomBytes(8).toString('hex')}`;
  await execute(serverUrl, `create database ${name} ${options}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return { url: url.href, drop: () => execute(serverUrl, `drop database ${name} with (force)`) };
}
