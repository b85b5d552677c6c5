import { check, type Diagnostic, query, type RunEvent, run, type Table, UsageError } from 'mapwright';

const dir = 'atlasmart';
const diagnostics: readonly Diagnostic[] = (await check({ dir })).diagnostics;

const finished: string[] = [];
await run({ dir, onProgress: (event: RunEvent) => event.kind === 'finished' && finished.push(event.result.name) });

const totals: Table = await query({ dir, sql: 'select orders, gmv, profit from mart.sales_totals' });
const refused = await run({ dir, targets: ['mart.nothing'] }).catch((error) => error instanceof UsageError);

// @ts-expect-error Types that had decayed to `any` would let this through.
export const wrong: number = totals.rows[0]?.[0];

console.log(JSON.stringify({ diagnostics, finished: finished.sort(), totals: totals.rows, refused }));
