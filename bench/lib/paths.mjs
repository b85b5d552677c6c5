import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const cache = resolve(process.env.MAPWRIGHT_BENCH_CACHE || join(tmpdir(), 'mapwright-bench'));
