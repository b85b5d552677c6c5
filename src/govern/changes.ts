import type { CheckedProject } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import { Description, type Thing, writtenIn } from './describe.ts';
import { type Classed, type Difference, differences, subjectOf } from './differences.ts';
import { isRemark } from './facets.ts';
import { Impact } from './impact.ts';
import { spelt } from './spelling.ts';

export interface Change extends Classed {
  /** Where it was made, such as `erp.orders.status` or `codes.order_status`. */
  readonly name: string;
  /** The columns, datasets, functions, metrics and products below it, in either model. */
  readonly affects: readonly string[];
  /** Of the changed thing and of all that it affects. */
  readonly owners: readonly string[];
  /** The sources that it breaks although their contract keeps its version. */
  readonly same_contract: readonly { readonly source: string; readonly version: string }[];
}

const travels = ({ kind }: Difference) => !isRemark(kind) && kind !== 'contract' && kind !== 'physical';

/** Lineage has no nodes for concepts, units and settings, so their users are found among what changed with them. */
function followers(cause: Difference, all: readonly Difference[]): Difference[] {
  const { kind, name } = subjectOf(cause);
  const own = name.slice(`${kind}.`.length);
  const uses = (thing: Thing | undefined) => thing?.concepts?.includes(own);
  if (kind === 'project') return all.filter((each) => !each.edited && each.kind === cause.kind);
  if (kind === 'unit') return all.filter((each) => each.kind === 'unit' && each.after?.includes(`${own} (`));
  if (kind === 'concept') return all.filter((each) => travels(each) && (uses(each.old) || uses(each.now)));
  return [];
}

const isRespelt = ({ kind, what, rebound }: Difference) =>
  !rebound &&
  (['rule', 'steps', 'check', 'default'].includes(kind) || what === 'known_at' || what === 'quarantine_together');

/**
 * For each sort of edit, what it can account for below it. A safe edit respells casts and code sets, and must not hide
 * what breaks for another reason.
 */
const accounts: readonly { cause(edit: Difference): boolean; effect(below: Difference): boolean }[] = [
  { cause: ({ kind }) => kind === 'mask' || kind === 'personal', effect: ({ kind }) => kind === 'mask' },
  { cause: ({ breaking }) => breaking, effect: ({ kind }) => kind !== 'mask' },
  { cause: ({ kind }) => kind === 'added', effect: ({ kind }) => kind === 'added' },
  {
    cause: ({ kind }) => kind === 'widened',
    effect: (below) => below.kind === 'widened' || isRespelt(below),
  },
  {
    cause: ({ kind, what }) => kind === 'added' && what === 'code',
    effect: (below) => below.kind === 'codes' || isRespelt(below),
  },
];

/** The edits, and what no edit above it accounts for, as when a label moves to another column. */
function worthListing(all: readonly Difference[], impact: Impact): Difference[] {
  const edits = all.filter(({ edited }) => edited);
  const covers = accounts.map(({ cause, effect }) => {
    const causes = edits.filter((edit) => travels(edit) && cause(edit));
    const following = causes.flatMap((edit) => followers(edit, all));
    const places = new Set([...impact.of([...causes, ...following]), ...following.map((each) => subjectOf(each).name)]);
    return { effect, places };
  });
  const isExplained = (below: Difference) => {
    const { name, within, kind } = subjectOf(below);
    return covers.some(
      ({ effect, places }) => effect(below) && places.has(kind === 'derived' ? present(within) : name),
    );
  };
  return [...edits, ...all.filter((each) => !each.edited && !isExplained(each))];
}

/** What differs between two models that have no errors, the breaking changes first. */
export function changesBetween(oldProject: CheckedProject, newProject: CheckedProject): Change[] {
  const [olds, nows] = [new Description(oldProject).all(), new Description(newProject).all()];
  const all = differences(olds, nows);
  if (all.length === 0) return [];
  const impact = new Impact(oldProject, newProject);
  const owners = new Map(
    [...olds, ...nows].filter(({ within }) => !within).map((each) => [each.name, spelt(writtenIn(each, 'owner'))]),
  );
  const versionsIn = ({ sources }: CheckedProject) =>
    new Map(sources.map(({ name, definition }) => [name, definition.contract?.version]));
  const [oldVersions, newVersions] = [versionsIn(oldProject), versionsIn(newProject)];

  function changeOf(difference: Difference): Change {
    const { kind, what, before, after } = difference;
    const subject = subjectOf(difference);
    // A policy of the project breaks nothing while each target keeps the one that it had.
    const breaking = difference.breaking && (subject.kind !== 'project' || followers(difference, all).length > 0);
    const name = subject.kind === 'code' ? present(subject.within) : subject.name;
    const reached = travels(difference) ? impact.of([difference, ...followers(difference, all)]) : [];
    const homes = [subject.within ?? name, ...reached];
    const sources = subject.dataset
      ? [subject.dataset.name]
      : subject.kind === 'code' || subject.kind === 'unit'
        ? homes
        : [];
    // A derived column has no node, so an output of its name is below it, and so is its own target.
    const own = subject.kind === 'derived' ? [] : [name, difference.old?.name, subject.dataset?.name];
    const told = new Set<string | undefined>();
    for (const home of homes) told.add(owners.get(home));
    return {
      name,
      kind,
      what: kind === 'code-meaning' ? `meaning of ${subject.name.slice(name.length + 1)}` : what,
      breaking,
      before,
      after,
      affects: reached.filter((each) => !own.includes(each)),
      owners: [...told].filter((owner) => owner !== undefined).sort(),
      same_contract: sources.flatMap((source) => {
        const version = newVersions.get(source);
        return breaking && version !== undefined && version === oldVersions.get(source) ? { source, version } : [];
      }),
    };
  }

  return worthListing(all, impact)
    .map(changeOf)
    .sort((a, b) => Number(b.breaking) - Number(a.breaking));
}

/** What a load shows of a model although it means nothing: the order of columns, and the names of checks. */
const appearance = ({ name, sources, targets }: CheckedProject) =>
  [
    name,
    ...[...sources, ...targets]
      .map((dataset) => {
        const checks = [...dataset.rowChecks, ...dataset.loadChecks].map((check) => check.name).sort();
        const columns = dataset.kind === 'target' ? dataset.columns.map((column) => column.name) : [];
        return JSON.stringify([dataset.name, columns, checks]);
      })
      .sort(),
  ].join('\n');

/** Whether one model can stand for the other in a certificate. */
export const isSameModel = (one: CheckedProject, other: CheckedProject): boolean =>
  appearance(one) === appearance(other) && changesBetween(one, other).length === 0;
