import type { RunResult } from '../../commands/results.ts';
import { groupBy } from '../../model/group-by.ts';
import type { FaultSample, TargetResult } from '../../run/results.ts';
import type { Colors } from '../output.ts';
import { renderGrid } from './grid.ts';
import { clip, counted, grouped, heading, hintLine, paragraph, printable } from './text.ts';

const statusColors = { loaded: 'green', blocked: 'red', failed: 'red', skipped: 'yellow' } as const;
const rowCounts = ['read', 'accepted', 'filtered', 'quarantined'] as const;
const keyCounts = ['inserted', 'updated', 'deleted'] as const;
const faultsPerTarget = 5;

function renderFault({ fault, column_name, value, message, source_row }: FaultSample, colors: Colors): string {
  const column = column_name === null ? '' : ` in ${colors.bold(printable(column_name))}`;
  const shown = value === null ? '' : `: "${printable(clip(value, 80))}"`;
  const row = source_row === null ? '' : `    ${colors.dim(`row: ${printable(clip(source_row, 240))}`)}\n`;
  return `  ${colors.yellow(fault)}${column}${shown}\n    ${printable(clip(message, 500))}\n${row}`;
}

function renderFaults({ faults, fault_count }: TargetResult, most: number, colors: Colors): string {
  const shown = faults.slice(0, most).map((fault) => renderFault(fault, colors));
  const rest = fault_count - shown.length;
  return shown.join('') + (shown.length > 0 && rest > 0 ? `  and ${grouped(rest)} more\n` : '');
}

function renderStopped(target: TargetResult, most: number, colors: Colors): string {
  const label = colors[statusColors[target.status]](`${printable(target.name)} ${target.status}`);
  return (
    heading(label, target.message ?? 'Nothing was loaded.', colors) +
    renderFaults(target, most, colors) +
    hintLine(target.hint, colors)
  );
}

/** One paragraph for each reason, because an interruption or a blocked root can skip thousands of targets. */
function renderSkipped(targets: readonly TargetResult[], colors: Colors): string[] {
  const skipped = targets.filter(({ status, message }) => status === 'skipped' && message !== null);
  return Array.from(
    groupBy(skipped, ({ message }) => message ?? ''),
    ([reason, [first, ...others]]) => {
      const names = printable(first.name) + (others.length > 0 ? ` and ${counted(others.length, 'other')}` : '');
      return `${colors.yellow(`${names} skipped`)}: ${paragraph(reason)}\n${hintLine(first.hint, colors)}`;
    },
  );
}

function renderWarning({ name, status, message }: TargetResult, colors: Colors): string {
  return status === 'loaded' && message !== null
    ? heading(colors.yellow(`${printable(name)} warning`), message, colors)
    : '';
}

function whereFaultsAre({ name, fault_count, errors_table }: TargetResult, runId: number | null): string {
  const faults = `${counted(fault_count, 'fault')} ${fault_count === 1 ? 'is' : 'are'}`;
  return `${printable(name)}: ${faults} recorded in ${printable(errors_table)}, with run_id ${runId}.\n`;
}

function renderCounts(targets: readonly TargetResult[], colors: Colors): Promise<string> {
  const counts = [...rowCounts, ...keyCounts.filter((count) => targets.some((target) => target[count] > 0))];
  const figures = (target: TargetResult) =>
    target.status === 'skipped'
      ? []
      : [...counts.map((count) => grouped(target[count])), `${target.seconds.toFixed(2)}s`];
  return renderGrid(
    [{ title: 'target' }, { title: 'status' }, ...[...counts, 'time'].map((title) => ({ title, alignRight: true }))],
    targets.map((target) => [
      { text: target.name },
      { text: target.status, paint: colors[statusColors[target.status]] },
      ...figures(target).map((text) => ({ text })),
    ]),
    colors,
  );
}

function tally(targets: readonly TargetResult[]): string {
  return Object.keys(statusColors)
    .map((status) => ({ status, count: targets.filter((target) => target.status === status).length }))
    .filter(({ count }) => count > 0)
    .map(({ status, count }) => `${grouped(count)} ${status}`)
    .join(', ');
}

export async function renderRun({ ok, run_id, targets }: RunResult, colors: Colors): Promise<string> {
  const cause = ok ? ' There is no target to load in mapwright.yaml or under model/.' : '';
  if (targets.length === 0) return `Nothing was run.${cause}\n`;
  const stopped = targets.filter(({ status }) => status === 'blocked' || status === 'failed');
  return [
    ...stopped.map((target) => renderStopped(target, faultsPerTarget, colors)),
    renderSkipped(targets, colors).join(''),
    targets.map((target) => renderWarning(target, colors)).join(''),
    targets.map((target) => (target.fault_count > 0 ? whereFaultsAre(target, run_id) : '')).join(''),
    await renderCounts(targets, colors),
    `${run_id === null ? 'Run' : `Run ${run_id}`}: ${tally(targets)}.\n`,
  ]
    .filter((section) => section !== '')
    .join('\n');
}

/** What a run would report of one target. */
export function renderPreviewed(target: TargetResult, colors: Colors): string {
  const counts = rowCounts.map((count) => `${grouped(target[count])} ${count}`).join(', ');
  const details =
    target.status === 'loaded'
      ? renderWarning(target, colors) + renderFaults(target, Infinity, colors)
      : renderStopped(target, Infinity, colors);
  // Nothing was counted, and zeros would say that the input is empty.
  if (target.status === 'failed') return details;
  return `${details === '' ? '' : `${details}\n`}${printable(target.name)}: ${counts}. Nothing was written.\n`;
}
