import { eachColumn, TRUE } from '../../sql/build.ts';
import { withoutNeedlessTerms } from '../../sql/needless-terms.ts';
import type { ColumnRef, Sql } from '../../sql/tree.ts';
import type { Def, Graph, Layer } from './layer.ts';

const isSimple = (sql: Sql) => sql.kind === 'column' || sql.kind === 'literal';

/** Collects the columns that one step adds. A column that reads another of the same step goes in a later layer. */
export class Bench {
  private readonly graph: Graph;
  private readonly levels: Def[][] = [];
  private readonly levelOf = new Map<string, number>();
  private readonly known = new Map<Sql, ColumnRef>();

  constructor(graph: Graph) {
    this.graph = graph;
  }

  private levelFor(sql: Sql): number {
    let level = 0;
    eachColumn(sql, (name) => {
      level = Math.max(level, (this.levelOf.get(name) ?? -1) + 1);
    });
    return level;
  }

  /** A new column, even for a constant: after an outer join it is NULL where the row has no match. */
  define(name: string, sql: Sql, shared = false): ColumnRef {
    const reference = this.graph.column(name);
    const level = this.levelFor(sql);
    this.levels[level] ??= [];
    this.levels[level].push({ name: reference.name, sql, shared });
    this.levelOf.set(reference.name, level);
    this.known.set(sql, reference);
    return reference;
  }

  /** The value as a column, unless it is one already or a constant. */
  name(name: string, sql: Sql): Sql {
    return isSimple(sql) ? sql : (this.known.get(sql) ?? this.define(name, sql));
  }

  /** As `name`, for a value that will be read several times. */
  share(name: string, sql: Sql): Sql {
    return isSimple(sql) ? sql : (this.known.get(sql) ?? this.define(name, sql, true));
  }

  finish(name: string, input: Layer, where: Sql = TRUE): Layer {
    const layer = this.levels.reduce(
      (below, defs) => this.graph.layer(name, { kind: 'extend', input: below, defs }),
      input,
    );
    if (where === TRUE) return layer;
    return this.graph.layer(name, { kind: 'extend', input: layer, defs: [], where: withoutNeedlessTerms(where) });
  }
}
