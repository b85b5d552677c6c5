import { present } from '../../model/errors.ts';
import { firstFree } from '../../model/names.ts';
import { cast, coalesce, column, derived, FALSE, form, integer, NULL, op, over, select } from '../build.ts';
import type { PrintKit } from '../grammar.ts';
import { joined } from '../layout.ts';
import type { From, NamedQuery, Output, Query, Select, Sql } from '../tree.ts';
import { own, refuse } from './expression-forms.ts';

const longestChain = 100;

/** A SELECT needs a FROM as soon as it has a subquery, or is part of a UNION. */
const oneRow = select([]);
const fromOneRow = derived(oneRow, 'one_row');

/** Every column of a derived table needs a name. */
const nameOf = ({ sql, as }: Output, index: number) => as ?? (sql.kind === 'column' ? sql.name : `column_${index + 1}`);

/** The first branch of a UNION fixes the types, and later values are cut to fit. So the first has no rows, and the widest types. */
function typingBranch(parts: readonly Select[]): Select {
  const names = present(parts[0]).columns.map(nameOf);
  const [first, ...others] = parts.map((part, at) =>
    derived({ ...part, columns: part.columns.map(({ sql }, index) => ({ sql, as: names[index] })) }, `part_${at + 1}`),
  );
  const columns = names.map((as, index) => {
    const typed = parts.flatMap((part, at) => (part.columns[index]?.sql === NULL ? [] : column(as, `part_${at + 1}`)));
    return { sql: typed.length > 0 ? coalesce(...typed) : NULL, as };
  });
  return select(columns, { from: first, joins: others.map((from) => ({ type: 'cross', from })), where: FALSE });
}

const hasWith = (written: string) =>
  /(^|\()\s*with\b/i.test(written.replace(/'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\//g, ' '));

function widest(values: readonly Sql[]): Sql {
  const constants = values.map((value) => (value.kind === 'literal' ? value : refuse('It has no VALUES list.')));
  const { type } = constants.find((each) => each.type.kind !== 'null') ?? present(constants[0]);
  const length = constants.reduce((most, { value }) => Math.max(most, value?.length ?? 0), 1);
  return cast(present(values[0]), type.kind === 'text' ? { kind: 'text', length } : type);
}

/** There is no LIMIT, and no TOP in a subquery. */
function numbered({ limit = 0, orderBy = [], ...rest }: Select): Select {
  const place = { sql: over(form('row_number()'), { partition: [], order: orderBy }), as: 'mapwright_place' };
  return select(
    rest.columns.map((output, index) => column(nameOf(output, index))),
    {
      from: derived({ ...rest, columns: [...rest.columns, place] }, 'numbered'),
      where: op('<=', column(place.as), integer(limit)),
    },
  );
}

export interface Queries {
  queryLines(node: Query): string[];
  /** A query whose named queries, however deep, all come first: a WITH cannot be inside another, or in a subquery. */
  whole(node: Query): string;
  columnsOf(node: Query): string[];
}

export function queryPrinter(kit: PrintKit): Queries {
  /** Outside `whole`, a named query is written out where it is read. */
  let hoisted: { readonly names: Map<NamedQuery, string>; readonly taken: Set<string>; texts: string[] } | undefined;
  let scope: ReadonlyMap<string, NamedQuery> = new Map();
  const oneRowLines = [`select 1 as ${kit.name('mapwright_one')}`];
  const alreadyTyped = new WeakSet<Query>();

  function within<Result>({ with: named }: Query, work: () => Result): Result {
    if (!named?.length) return work();
    const outer = scope;
    scope = new Map([...outer, ...named.map((item) => [item.name, item] as const)]);
    // Hoisting each where it is first read would take the stack as deep as the chain is long.
    if (hoisted && named.length > longestChain) for (const { name } of named) hoist(name);
    const result = work();
    scope = outer;
    return result;
  }

  function hoist(name: string): string {
    const { names, taken, texts } = hoisted ?? refuse('An UPDATE or a DELETE takes no WITH.');
    const item = present(scope.get(name));
    const known = names.get(item);
    if (known) return known;
    const body = kit.atMargin(() => kit.bracketed(item.query, true));
    const fresh = firstFree(name, (each) => taken.has(each));
    taken.add(fresh);
    names.set(item, fresh);
    texts.push(`${kit.name(fresh)} as ${body}`);
    return fresh;
  }

  function source(from: From): From {
    if (from.kind === 'raw') {
      if (hasWith(from.texts.join(' ')))
        refuse("A source's `sql` becomes a named query, which takes no WITH.", 'Write it with derived tables.');
      return { ...from, names: from.names.map(hoist) };
    }
    if (from.kind === 'items') return refuse('It has no arrays.');
    if (from.kind === 'named')
      return hoisted
        ? { ...from, name: hoist(from.name) }
        : derived(present(scope.get(from.name)).query, from.as ?? from.name);
    if (from.kind !== 'values') return from;
    const first = from.columns.map((as, index) => ({ sql: widest(from.rows.map((row) => present(row[index]))), as }));
    const union: Query = { kind: 'union', parts: [select(first), ...from.rows.slice(1).map((row) => select(row))] };
    alreadyTyped.add(union);
    return derived(union, from.as ?? 'listed');
  }

  function selectLines(node: Select, named = true): string[] {
    if (node.limit !== undefined) return selectLines(numbered({ ...node, with: [] }));
    const from = node.from ? source(node.from) : fromOneRow;
    const joins = node.joins?.map((join) => ({ ...join, from: source(join.from) })) ?? [];
    const columns = node.columns.map((output, index) => ({
      sql: output.sql,
      as: named ? nameOf(output, index) : undefined,
    }));
    // A bare `*` stands only alone.
    const stars = (node.star && columns.length > 0 ? [from, ...joins.map((join) => join.from)] : []).map(
      (each): Output => ({
        sql: own('$1.*', column(each.as ?? (each.kind === 'named' ? each.name : refuse()))),
      }),
    );
    const star = node.star && stars.length === 0;
    const { where, groupBy, having, orderBy } = node;
    // One shape, since Node is slow over objects of many.
    return kit.selectLines({
      kind: 'select',
      star,
      columns: stars.concat(columns),
      from,
      joins,
      where,
      groupBy,
      having,
      orderBy,
    });
  }

  function queryLines(node: Query): string[] {
    if (node === oneRow) return oneRowLines;
    return within(node, () => {
      if (node.kind === 'select') return selectLines(node);
      const parts =
        node.parts.length > 1 && !alreadyTyped.has(node) ? [typingBranch(node.parts), ...node.parts] : node.parts;
      return parts.flatMap((part, index) => {
        const lines = within(part, () => selectLines(part, index === 0));
        if (index === 0) return lines;
        return ['union all', ...lines];
      });
    });
  }

  function whole(node: Query): string {
    hoisted = { names: new Map(), taken: new Set(), texts: [] };
    const { texts } = hoisted;
    const body = joined(queryLines(node), '\n');
    hoisted = undefined;
    return texts.length > 0 ? `with ${joined(texts, ',\n')}\n${body}` : body;
  }

  function columnsOf(node: Query): string[] {
    if (node.kind === 'union') return columnsOf(present(node.parts[0]));
    const inputs = node.star ? [node.from, ...(node.joins ?? []).map(({ from }) => from)] : [];
    const passed = inputs.flatMap((from) => columnsOf(from?.kind === 'query' ? from.query : refuse()));
    return [...passed, ...node.columns.map(nameOf)];
  }

  return { queryLines, whole, columnsOf };
}
