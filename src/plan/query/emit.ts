import { MapwrightError, present } from '../../model/errors.ts';
import { reachable } from '../../model/reachable.ts';
import { COUNT, column, eachColumn, mapColumns, NULL, table } from '../../sql/build.ts';
import type { From, NamedQuery, Output, Query, Select, Sql } from '../../sql/tree.ts';
import type { Def, Layer } from './layer.ts';

/** Past this width, and where a chain is cut, a layer lists what is still needed. Postgres selects at most 1,664. */
const widestStar = 600;
/** Between these widths each column counts. Past them, only engines with no limit take the query at all. */
const [nearLimit, pastLimit] = [1600, 2048];

/**
 * Postgres nests each named query in the next, and copies the whole nest for every level of it, deaf to interrupts. A
 * chain is cut when those copies would hold this many columns.
 */
const mostCopied = 40_000;

function inputsOf(layer: Layer): readonly Layer[] {
  if (layer.kind === 'table') return [];
  if (layer.kind === 'raw') return layer.inputs;
  return 'other' in layer ? [layer.input, layer.other] : [layer.input];
}

const layersUpTo = (last: Layer): Layer[] => [...reachable([last], inputsOf)].sort((a, b) => a.order - b.order);

/** For each column that is needed, the order of the last layer that reads it. */
function lastReads(layers: readonly Layer[], wanted: readonly Sql[]): Map<string, number> {
  const reads = new Map<string, number>();
  let order = Infinity;
  const note = (name: string) => reads.has(name) || reads.set(name, order);
  const need = (sql: Sql | undefined) => sql && eachColumn(sql, note);
  wanted.forEach(need);
  for (const layer of layers.toReversed()) {
    order = layer.order;
    const live = (defs: readonly Def[]) => defs.filter(({ name }) => reads.has(name));
    if (layer.kind === 'table' || layer.kind === 'raw') {
      const missing = live(layer.defs).flatMap((def) => def.missing ?? []);
      if (missing[0]) throw new MapwrightError(missing.map(({ message }) => message).join(' '), missing[0].hint);
    } else if (layer.kind === 'join') need(layer.on);
    else if (layer.kind === 'project') for (const { sql } of layer.outputs) need(sql);
    else {
      for (const { sql } of live(layer.kind === 'union' ? [...layer.defs, ...layer.otherDefs] : layer.defs)) need(sql);
      if (layer.kind === 'extend') need(layer.where);
      if (layer.kind === 'group') layer.by.forEach(need);
    }
  }
  return reads;
}

/** A select needs a column even where only its rows count. */
const placeholder = (layer: Layer): Output[] => [{ sql: NULL, as: `${layer.name}_row` }];

interface Emitted {
  readonly name: string;
  readonly columns: readonly string[];
  /** The columns of the chain that ends here, and of all the copies of it. */
  readonly nested: number;
  readonly copied: number;
}

type Clauses = Pick<Select, 'where' | 'groupBy' | 'having' | 'orderBy' | 'limit'>;

/** A query of these columns of a layer, with a named query for each layer that they need. */
export function emit(last: Layer, columns: readonly Output[], clauses: Clauses = {}): Select {
  const { where, groupBy = [], having, orderBy = [] } = clauses;
  const layers = layersUpTo(last);
  const reads = lastReads(layers, [
    ...columns.map(({ sql }) => sql),
    ...groupBy,
    ...orderBy.map(({ by }) => by),
    where ?? NULL,
    having ?? NULL,
  ]);
  if (last.kind === 'table' && last.defs.every(({ sql }) => sql.kind === 'column')) {
    const stored = new Map(last.defs.map(({ name, sql }) => [name, sql]));
    const direct = (sql: Sql) => mapColumns(sql, (name) => present(stored.get(name)));
    return {
      kind: 'select',
      limit: clauses.limit,
      columns: columns.map(({ sql, as }) => (as === undefined ? { sql: direct(sql) } : { sql: direct(sql), as })),
      from: table(last.table),
      where: where && direct(where),
      groupBy: groupBy.map(direct),
      having: having && direct(having),
      orderBy: orderBy.map((item) => ({ ...item, by: direct(item.by) })),
    };
  }
  const named: NamedQuery[] = [];
  const emitted = new Map<Layer, Emitted>();
  const of = (layer: Layer) => present(emitted.get(layer));
  const from = (layer: Layer): From => ({ kind: 'named', name: of(layer).name });

  for (const layer of layers) {
    const live = 'defs' in layer ? layer.defs.filter(({ name }) => reads.has(name)) : [];
    const own = live.map(({ name, sql }): Output => ({ sql, as: name }));
    const stillNeeded = (names: readonly string[]) => names.filter((name) => (reads.get(name) ?? -1) > layer.order);
    const below = (key: 'nested' | 'copied') => inputsOf(layer).reduce((sum, input) => sum + of(input)[key], 0);
    const nested = below('nested');
    const copied = below('copied') + nested;
    const planApart = copied > mostCopied;
    const add = (query: Query, passed: readonly string[] = []) => {
      const { name } = layer;
      const columns = [...passed, ...live.map((def) => def.name)];
      const grown = (size: number) => (planApart ? 0 : size + columns.length);
      named.push({ name, query, planApart, reads: inputsOf(layer).map((input) => of(input).name) });
      emitted.set(layer, { name, columns, nested: grown(nested), copied: grown(copied) });
    };
    const passing = (available: readonly string[], rest: Omit<Select, 'kind' | 'columns'>) => {
      const needed = available.length <= widestStar && !planApart ? available : stillNeeded(available);
      // A list that drops next to nothing would spell out a long chain's columns at each of its links.
      const isTight = available.length + own.length > nearLimit && needed.length + own.length <= pastLimit;
      const spare = isTight ? 0 : available.length / 8;
      const star = available.length - needed.length <= spare || needed.length + own.length === 0;
      const passed = star ? available : needed;
      add(
        {
          kind: 'select',
          star,
          columns: star ? own : [...passed.map((name) => ({ sql: column(name) })), ...own],
          ...rest,
        },
        passed,
      );
    };
    const only = own.length > 0 ? own : placeholder(layer);
    switch (layer.kind) {
      case 'table':
        add({ kind: 'select', columns: only, from: table(layer.table) });
        break;
      case 'raw':
        add({
          kind: 'select',
          columns: only,
          from: { kind: 'raw', texts: layer.texts, names: layer.inputs.map((input) => of(input).name), as: 'written' },
        });
        break;
      case 'project':
        add({ kind: 'select', columns: layer.outputs, from: from(layer.input) });
        break;
      case 'extend':
        if (own.length === 0 && !layer.where) emitted.set(layer, of(layer.input));
        else
          passing(of(layer.input).columns, {
            from: from(layer.input),
            where: layer.where,
            computeOnce: live.some(({ shared }) => shared),
          });
        break;
      case 'group':
        // With no `by`, only an aggregate makes the one row.
        add({
          kind: 'select',
          columns: own.length > 0 ? own : [{ sql: COUNT, as: `${layer.name}_row` }],
          from: from(layer.input),
          groupBy: layer.by,
        });
        break;
      case 'join':
        passing([...of(layer.input).columns, ...of(layer.other).columns], {
          from: from(layer.input),
          joins: [{ type: layer.type, from: from(layer.other), on: layer.on }],
        });
        break;
      case 'union': {
        const passed = stillNeeded([...of(layer.input).columns, ...of(layer.other).columns]);
        const branch = (side: Layer, defs: readonly Def[]): Select => {
          const available = new Set(of(side).columns);
          const outputs = [
            ...passed.map((name) => ({ sql: available.has(name) ? column(name) : NULL, as: name })),
            ...defs.filter(({ name }) => reads.has(name)).map(({ name, sql }) => ({ sql, as: name })),
          ];
          return { kind: 'select', columns: outputs.length > 0 ? outputs : placeholder(layer), from: from(side) };
        };
        add({ kind: 'union', parts: [branch(layer.input, layer.defs), branch(layer.other, layer.otherDefs)] }, passed);
      }
    }
  }
  return { kind: 'select', with: named, columns, from: from(last), ...clauses };
}
