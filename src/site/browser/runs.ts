import type { Runs, TargetRun } from '../data.ts';
import { type Child, capital, figure, h, refill } from './dom.ts';
import { load, type Model, type Thing } from './store.ts';
import { badge, empty, grid, link, longGrid, row, section } from './widgets.ts';

const tones: Readonly<Record<string, string>> = {
  loaded: 'good',
  restored: 'tag',
  skipped: 'tag',
  quarantined: 'warn',
  warned: 'warn',
};
const outcome = (word: string) => badge(tones[word] ?? 'bad', word);
const when = ({ run, finished }: TargetRun) => `Run ${run}, ${finished.slice(0, 16).replace('T', ' ')} UTC`;

/** A load that did not happen has no bar, which would read as a success. */
function shares({ status, counts }: TargetRun): Child {
  if (status !== 'loaded') return undefined;
  const parts = ['accepted', 'filtered', 'quarantined'].map((name) => {
    const part = h('span', name);
    part.style.flexGrow = String(counts[name] ?? 0);
    return Boolean(counts[name]) && part;
  });
  return h('div', { class: 'shares', 'aria-hidden': 'true' }, parts);
}

/** A server asks the warehouse for the runs, which may take a while, so no page waits for them. */
export function withRuns(show: (runs: Runs) => Child): HTMLElement {
  const place = h('div', 'later');
  load('runs')
    .then(show, (error: Error) => empty(error.message))
    .then((content) => refill(place, content));
  return place;
}

export function lastRun({ targets, note }: Runs, target: Thing): Child {
  const run = targets.find((each) => each.target === target.name);
  if (!run) return note && section('Last run', '', empty(note));
  const counts = Object.entries(run.counts).map(([name, count]) =>
    h('div', name, h('dt', '', capital(name)), h('dd', '', figure(count))),
  );
  const faults = run.faults.map(([fault, column, action, count]) =>
    row(h('code', '', fault), column, outcome(action), figure(count)),
  );
  return section(
    'Last run',
    [outcome(run.status), when(run)],
    run.status === 'restored'
      ? empty('A rollback undid its last load.')
      : counts.length > 0 && h('div', 'card run', h('dl', 'counts', counts), shares(run)),
    faults.length > 0 && grid('Faults', ['Fault', 'Column or check', 'Action', 'Count'], faults),
  );
}

export function allRuns({ targets, note }: Runs, model: Model): Child {
  if (targets.length === 0) return note && section('Last run', '', empty(note));
  const things = new Map(model.ofKind('target').map((thing) => [thing.name, thing]));
  const trouble = ({ status, faults }: TargetRun) => (status === 'loaded' ? Math.sign(faults.length) : 2);
  const shown = ['read', 'accepted', 'filtered', 'quarantined'];
  const rowOf = (run: TargetRun) => {
    const thing = things.get(run.target);
    const faults = run.faults.reduce((sum, fault) => sum + fault[3], 0);
    return row(
      thing ? link(thing) : run.target,
      outcome(run.status),
      ...[...shown.map((name) => run.counts[name] ?? 0), faults].map((count) =>
        'read' in run.counts ? figure(count) : '',
      ),
      shares(run),
      h('span', 'note place', when(run)),
    );
  };
  const head = ['Target', 'Status', ...shown.map(capital), 'Faults', 'Rows', 'Finished'];
  const troubledFirst = targets.toSorted((a, b) => trouble(b) - trouble(a));
  return section('Last run', 'Of each target', longGrid('Last run', head, troubledFirst, rowOf));
}
