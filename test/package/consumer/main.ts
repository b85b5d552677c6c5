import { check, type Diagnostic, query, type RunEvent, run, type Table, UsageError } from 'mapwright';

const dir = 'shop';
const diagnostics: readonly Diagnostic[] = (await check({ dir })).diagnostics;

const finished: string[] = [];
await run({ dir, onProgress: (event: RunEvent) => event.kind === 'finished' && finished.push(event.result.name) });

const revenue: Table = await query({ dir, sql: 'select category, revenue from mart.revenue_by_category order by 1' });
const refused = await run({ dir, targets: ['mart.nothing'] }).catch((error) => error instanceof UsageError);

// @ts-expect-error Types that had decayed to `any` would let this through.
export const wrong: number = revenue.rows[0]?.[0];

console.log(JSON.stringify({ diagnostics, finished, revenue: revenue.rows, refused }));
