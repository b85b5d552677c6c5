import { memoized } from '../../model/memoized.ts';
import type { TableName } from '../../model/stored.ts';
import { column, eachColumn } from '../../sql/build.ts';
import type { ColumnRef, Output, Sql } from '../../sql/tree.ts';

/** A column that a layer adds. Its name is unique in the whole graph, so no reference needs a qualifier. */
export interface Def {
  readonly name: string;
  readonly sql: Sql;
  /** The data lacks this column. Planning fails with this message if anything needs it. */
  readonly missing?: { readonly message: string; readonly hint: string };
  /** It exists because its value is used several times. */
  readonly shared?: boolean;
}

export type LayerShape =
  | { readonly kind: 'table'; readonly table: TableName; readonly defs: readonly Def[] }
  /** A query that a user wrote: `texts` with `inputs` between them. */
  | {
      readonly kind: 'raw';
      readonly texts: readonly string[];
      readonly inputs: readonly Layer[];
      readonly defs: readonly Def[];
    }
  | { readonly kind: 'extend'; readonly input: Layer; readonly defs: readonly Def[]; readonly where?: Sql | undefined }
  /** Only `defs` leave it. */
  | { readonly kind: 'group'; readonly input: Layer; readonly by: readonly Sql[]; readonly defs: readonly Def[] }
  /** Only `outputs` leave it, all of them, under names of the caller's choice. */
  | { readonly kind: 'project'; readonly input: Layer; readonly outputs: readonly Output[] }
  | {
      readonly kind: 'join';
      readonly input: Layer;
      readonly other: Layer;
      readonly type: 'inner' | 'left' | 'full' | 'cross';
      readonly on?: Sql;
    }
  /** `defs` are computed on `input`, and `otherDefs` under the same names on `other`. Any other column is NULL on one side. */
  | {
      readonly kind: 'union';
      readonly input: Layer;
      readonly other: Layer;
      readonly defs: readonly Def[];
      readonly otherDefs: readonly Def[];
    };

/** One named step of a query. It may define more than is needed: `emit` leaves out what nothing reads. */
export type Layer = LayerShape & { readonly name: string; readonly order: number };

/** Postgres cuts names at 63 bytes, which would undo their being unique. */
const longestStem = 50;

const stemOf = memoized((wanted: string) =>
  /^[a-z_][a-z0-9_]{0,49}$/.test(wanted)
    ? wanted
    : wanted
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, '_')
        .slice(0, longestStem) || 'value',
);

class Names {
  private readonly counts = new Map<string, number>();

  fresh(wanted: string): string {
    const stem = stemOf(wanted);
    const count = (this.counts.get(stem) ?? 0) + 1;
    this.counts.set(stem, count);
    return count === 1 ? stem : this.fresh(`${stem.slice(0, longestStem - 8)}_${count}`);
  }
}

/** A `personal` value is never shown in a message. A `concealed` one is not stored in the errors table either. */
export type Secrecy = 'personal' | 'concealed';

/** Makes the layers of one target, and keeps their names apart. */
export class Graph {
  private readonly columnNames = new Names();
  private readonly layerNames = new Names();
  private readonly secrecies = new Map<string, Secrecy>();
  private made = 0;

  column(wanted: string): ColumnRef {
    return column(this.columnNames.fresh(wanted));
  }

  /** Says that a column holds personal data. So does, from then on, every column that is computed from it. */
  classify(name: string, secrecy: Secrecy | undefined): void {
    if (secrecy && this.secrecies.get(name) !== 'concealed') this.secrecies.set(name, secrecy);
  }

  secrecyOf(sql: Sql): Secrecy | undefined {
    const found = new Set<Secrecy | undefined>();
    if (this.secrecies.size > 0) eachColumn(sql, (name) => found.add(this.secrecies.get(name)));
    return (['concealed', 'personal'] as const).find((secrecy) => found.has(secrecy));
  }

  layer(name: string, shape: LayerShape): Layer {
    if (this.secrecies.size > 0 && 'input' in shape && 'defs' in shape) {
      for (const { name: made, sql } of [...shape.defs, ...(shape.kind === 'union' ? shape.otherDefs : [])])
        this.classify(made, this.secrecyOf(sql));
    }
    return { name: this.layerNames.fresh(name), order: this.made++, ...shape };
  }
}
