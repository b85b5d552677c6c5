import type { CheckedDataset, CheckedProject, CheckedTarget, Scan } from '../check/checked.ts';
import { definitionsIn, originIn } from '../check/origins.ts';
import { present } from '../model/errors.ts';
import { memoized, weaklyMemoized } from '../model/memoized.ts';
import { type Expr, type Field, fieldsOf } from '../rule/expr.ts';

/** A target above `reader` whose quarantined rows may be missing from the reader's input. */
export interface Trace {
  readonly above: CheckedTarget;
  readonly reader: CheckedTarget;
  /** Its columns that the reader's key is a copy of. Undefined if the key cannot be traced to it. */
  readonly key: readonly Field[] | undefined;
}

/**
 * The scans whose missing row can take a row out of a target's output, or change one of its `decisive` columns. Each
 * comes with its own columns that decide this.
 */
function scansThatMatter(
  target: CheckedTarget,
  decisive: readonly Field[],
  definitions: Map<Field, readonly Expr[]>,
): (readonly [Scan, Field[]])[] {
  const deciding = new Set<Field>(decisive);
  const use = (rules: readonly Expr[]) => rules.flatMap(fieldsOf).forEach((field) => void deciding.add(field));
  const spread = () => deciding.forEach((field) => void use(definitions.get(field) ?? []));
  const scans = [target.from];
  use(target.keeping?.deleted ? [target.keeping.deleted.rule] : []);
  for (const step of target.steps.toReversed()) {
    if (step.kind === 'filter') use([step.rule]);
    else if (step.kind === 'latest') use([...step.per, ...step.by]);
    else if (step.kind === 'aggregate') use(step.by.map(({ rule }) => rule));
    else if (step.kind === 'union') scans.push(step.scan);
    else if (step.kind === 'join') {
      spread();
      if (step.type === 'left' && !step.many && !step.scan.fields.some((field) => deciding.has(field))) continue;
      // A row that such a join misses is quarantined here, where its key is known.
      if (step.missing !== 'fault' || step.many) scans.push(step.scan);
      use([step.on]);
    }
  }
  spread();
  return scans.map((scan) => [scan, scan.dataset.columns.filter((_, at) => deciding.has(present(scan.fields[at])))]);
}

function tracesOf(reader: CheckedTarget): Trace[] {
  const traces: Trace[] = [];
  /** The deciding columns with which each dataset and key has been climbed. */
  const seen = new Map<string, readonly Field[]>();
  function reach(dataset: CheckedDataset, key: readonly Field[] | undefined, deciding: readonly Field[]): void {
    const signature = JSON.stringify([dataset.name, key?.map(({ name }) => name)]);
    // A target that keeps rows still has the key of a quarantined row, but not the value that `since` must wait for.
    if (dataset.kind === 'target' && dataset.keeping && !reader.keeping?.since) return;
    const known = seen.get(signature);
    const decisive = [...new Set([...(known ?? key ?? dataset.columns), ...deciding])];
    if (known?.length === decisive.length) return;
    seen.set(signature, decisive);
    if (dataset.kind === 'source') {
      for (const input of dataset.reads) reach(input, undefined, []);
      return;
    }
    if (dataset.load !== 'inline' && !known) traces.push({ above: dataset, reader, key });
    climb(dataset, key, decisive);
  }
  function climb(target: CheckedTarget, key: readonly Field[] | undefined, decisive: readonly Field[]): void {
    const definitions = definitionsIn(target);
    for (const [scan, deciding] of scansThatMatter(target, decisive, definitions)) {
      const origins = (key ?? []).flatMap((field) => originIn(scan, field, definitions) ?? []);
      reach(scan.dataset, origins.length === key?.length ? origins : undefined, deciding);
    }
  }
  climb(reader, reader.key, reader.key);
  return traces;
}

/** The traces of every target that would take a missing row for a deletion, or move its `since` past it. */
export function tracesIn({ targets }: CheckedProject): Trace[] {
  return targets.filter(({ keeping }) => keeping?.feed === 'full' || keeping?.since).flatMap(tracesOf);
}

/** A project's traces by either end, since the plan of every target asks for its own. */
export const byTarget = weaklyMemoized((traces: readonly Trace[]) => {
  const [from, to] = [memoized((_: CheckedTarget): Trace[] => []), memoized((_: CheckedTarget): Trace[] => [])];
  for (const trace of traces) {
    from(trace.above).push(trace);
    to(trace.reader).push(trace);
  }
  return { from, to };
});
