import type { CheckedTarget } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import { types } from '../model/type.ts';
import { lowerCase } from '../rule/builtins/texts.ts';
import { toText } from '../rule/convert/to-text.ts';
import type { Field } from '../rule/expr.ts';
import {
  and,
  column,
  derived,
  exists,
  FALSE,
  form,
  integer,
  isNull,
  literal,
  not,
  notNull,
  op,
  or,
  select,
  subquery,
  TRUE,
  table,
  text,
  when,
} from '../sql/build.ts';
import type { Select, Sql, Statement } from '../sql/tree.ts';
import { jsonObject } from './json.ts';
import type { Judged } from './judge.ts';
import { emit } from './query/emit.ts';
import { rejectedIn, type Segment } from './rows.ts';
import { metaTables } from './run-log.ts';
import type { Setting } from './setting.ts';
import { isAmong } from './statements.ts';
import { byTarget, type Trace } from './trace.ts';

/** `meta.held` has the keys of the rows that a target quarantined, for the targets below that must not close them. */
const held = table(metaTables.held);

const readerOf = ({ reader, key }: Trace) => text(`${reader.name} (${key?.map(({ name }) => name).join(', ') ?? ''})`);

function keyText({ key }: CheckedTarget, fields: readonly Field[], value: (field: Field) => Sql): Sql {
  const written = jsonObject(
    fields.map((field, index) => [present(key[index]).name, toText(value(field), field.type)]),
  );
  return key.some(({ traits }) => traits.ignoreCase) ? form(lowerCase, written) : written;
}

/** Whether a row was rejected before an aggregate or in a joined dataset, where it has no output key. */
export function rejectedEarlier(segments: readonly Segment[], output: Segment): Sql {
  return or(
    ...segments
      .filter((segment) => segment !== output && segment.verdict)
      .map((segment) => exists(emit(segment.layer, [{ sql: integer(1) }], { where: rejectedIn(segment) }))),
  );
}

/** Notes the keys of a target's rejected rows. NULL stands for a key that cannot be read. */
export function noteHeld(
  target: CheckedTarget,
  setting: Setting,
  { segment, columns }: Judged,
  segments: readonly Segment[],
): Statement[] {
  const traces = setting.forgetful ? [] : byTarget(setting.traces).from(target);
  const value = (field: Field) => present(columns[target.mapped.indexOf(field)]);
  const into = { kind: 'insert', table: metaTables.held, columns: ['run_id', 'target', 'reader', 'key'] } as const;
  const earlier = traces.length > 0 ? rejectedEarlier(segments, segment) : FALSE;
  if (earlier === FALSE && !traces.some(({ key }) => key)) return [];
  const inserts = traces.flatMap((trace): Statement[] => {
    const about = [setting.runId, text(target.name), readerOf(trace)];
    const keysIn = (fields: readonly Field[]) => {
      const key = when(and(...fields.map((field) => notNull(value(field)))), keyText(trace.reader, fields, value));
      const outputs = [...about, key].map((sql, index) => ({ sql, as: present(into.columns[index]) }));
      return emit(segment.layer, outputs, { where: rejectedIn(segment) });
    };
    return [
      ...(segment.verdict && trace.key ? [{ ...into, rows: keysIn(trace.key) }] : []),
      ...(earlier === FALSE
        ? []
        : [{ ...into, rows: select([...about, literal(null, types.text)], { where: earlier }) }]),
    ];
  });
  // A rollback makes the load before this one the latest again. Delta takes no query in a deletion.
  const keepsLast = setting.undoable && setting.dialect.can.transactions;
  const isOlder = keepsLast ? form('$1 is distinct from $2', column('run_id'), troubledRun(present(traces[0]))) : TRUE;
  const where = and(op('=', column('target'), text(target.name)), isOlder);
  return [{ kind: 'delete', table: metaTables.held, where }, ...inserts];
}

/** The run in which a target last loaded, if it quarantined rows then. Those of a joined dataset are in no count. */
function troubledRun({ above }: Trace): Sql {
  const isAbove = op('=', column('target'), text(above.name));
  const [run, heldRun] = [column('run_id'), column('held_run')];
  const noted = select([{ sql: run, as: 'held_run' }], { from: held, where: isAbove, groupBy: [run] });
  const last = select([when(or(op('>', column('quarantined'), integer(0)), notNull(heldRun)), run)], {
    from: table(metaTables.runTarget),
    joins: [{ type: 'left', from: derived(noted, 'noted'), on: op('=', heldRun, run) }],
    where: and(isAbove, op('=', column('status'), text('loaded'))),
    orderBy: [
      { by: column('finished_at'), descending: true },
      { by: run, descending: true },
    ],
    limit: 1,
  });
  return subquery(last);
}

function keysOf(trace: Trace, test: Sql): Select {
  const where = and(
    op('=', column('target'), text(trace.above.name)),
    op('=', column('reader'), readerOf(trace)),
    op('=', column('run_id'), troubledRun(trace)),
    test,
  );
  return select([column('key')], { from: held, where });
}

export interface HeldAbove {
  /** Whether any target above quarantined a row in its latest load. */
  readonly any: Sql;
  /** Whether one of those rows has a key that is not known. */
  readonly untraced: Sql;
  /** Whether a stored row's key is that of one of them. */
  includes(value: (field: Field) => Sql): Sql;
}

export function heldAbove(target: CheckedTarget, setting: Setting): HeldAbove {
  const traces = setting.forgetful ? [] : byTarget(setting.traces).to(target);
  const troubled = (trace: Trace) => notNull(troubledRun(trace));
  const [known, unknown] = [notNull(column('key')), isNull(column('key'))];
  return {
    any: or(...traces.map(troubled)),
    untraced: or(
      ...traces.map((trace) =>
        trace.key
          ? and(troubled(trace), or(exists(keysOf(trace, unknown)), not(exists(keysOf(trace, known)))))
          : troubled(trace),
      ),
    ),
    includes: (value) =>
      or(
        ...traces
          .filter(({ key }) => key)
          .map((trace) => isAmong(keyText(target, target.key, value), keysOf(trace, known))),
      ),
  };
}
