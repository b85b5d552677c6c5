import type { CheckedDataset, CheckedTarget } from '../../check/checked.ts';
import { definedBy } from '../../check/origins.ts';
import { addInput, type Inputs, type Lineage, type LineageNode } from '../../lineage/node.ts';
import { isDirect, type Role, type Roles, role, rolesIn, through } from '../../lineage/roles.ts';
import { present } from '../../model/errors.ts';
import { memoized } from '../../model/memoized.ts';
import type { Expr, Field } from '../../rule/expr.ts';
import { isSeenThrough, type Named } from './names.ts';

interface Transformation {
  readonly type: 'DIRECT' | 'INDIRECT';
  readonly subtype?: string;
  readonly description: string;
  readonly masking: boolean;
}

interface InputField extends Named {
  readonly field: string;
  readonly transformations: readonly Transformation[];
}

export interface ColumnLineage {
  readonly fields: Readonly<Record<string, { readonly inputFields: readonly InputField[] }>>;
  readonly dataset: readonly InputField[];
}

const subtypes: Partial<Record<Role, string>> = {
  copy: 'IDENTITY',
  transform: 'TRANSFORMATION',
  aggregate: 'AGGREGATION',
  filter: 'FILTER',
  join: 'JOIN',
  time: 'FILTER',
  group: 'GROUP_BY',
  sort: 'SORT',
  window: 'WINDOW',
  condition: 'CONDITIONAL',
};

/** One more bit beside the roles: the input reaches the value by some way that does not mask it. */
const inTheClear = 1 << 30;

/** The columns that are masked, or are a hash or a count, which the standard takes for masks too. */
function hiddenColumns(dataset: CheckedDataset): Set<Field> {
  const hidden = new Set<Field>();
  if (dataset.kind === 'source') return hidden;
  const hides = (rule: Expr): boolean =>
    rule.kind === 'field'
      ? hidden.has(rule.field)
      : rule.kind === 'convert'
        ? hides(rule.args[0])
        : 'builtin' in rule && ['sha256', 'count'].includes(rule.builtin.name);
  const defined = dataset.steps.flatMap(definedBy);
  for (const { field, rule } of [...defined, ...dataset.outputs]) if (hides(rule)) hidden.add(field);
  for (const { field, masked } of dataset.outputs)
    if (masked && (masked.mask !== 'keep' || hidden.has(field))) hidden.add(masked.field);
  return hidden;
}

const eachRole = (roles: Roles) => rolesIn(roles).map((name) => role[name]);

/** Gives the column lineage facet of a stored target, in which every input is a column that is stored too. */
export function columnLineages(
  graph: Lineage,
  nameOf: (dataset: CheckedDataset) => Named,
): (target: CheckedTarget) => ColumnLineage {
  const hiddenIn = memoized(hiddenColumns);

  /** The stored columns behind a node: those in its value, and those that decide the rows of unstored datasets on the way. */
  function resolve(node: LineageNode): { readonly value: Inputs; readonly rows: Inputs } {
    const [value, rows]: [Inputs, Inputs] = [new Map(), new Map()];
    const { dataset, field, parent } = node;
    const isQuery = dataset?.kind === 'source';
    const isHidden = dataset && field && hiddenIn(dataset).has(field);
    for (const [input, uses] of isQuery && parent ? parent.inputs : node.inputs) {
      if (!input.dataset) continue;
      const seen = isSeenThrough(input.dataset) ? resolved(input) : undefined;
      const behind = seen?.value ?? new Map(input.field ? [[input, role.copy | inTheClear]] : []);
      const isChanged = isHidden || (field && field.type.kind !== input.field?.type.kind);
      for (const use of eachRole(uses)) {
        const made = use === role.copy && isChanged ? role.transform : use;
        for (const [column, roles] of behind) {
          const all = input.field ? through(made, roles) : roles;
          addInput(value, column, isHidden ? all & ~inTheClear : all);
        }
      }
      const whole = seen && input.parent && resolved(input.parent);
      for (const more of [seen?.rows, whole?.value, whole?.rows])
        for (const [column, roles] of more ?? []) addInput(rows, column, roles);
    }
    return { value, rows };
  }
  const resolved = memoized(resolve);

  function inputFields(node: LineageNode, known?: Inputs): [InputField[], Inputs] {
    const { value, rows } = resolve(node);
    for (const [column, roles] of rows) {
      const own = roles & ~(known?.get(column) ?? 0);
      if (own) addInput(value, column, own);
    }
    const fields = [...value].map(([{ dataset, field }, roles]) => ({
      ...nameOf(present(dataset)),
      field: present(field).name,
      transformations: rolesIn(roles).map(
        (name): Transformation => ({
          type: isDirect(role[name]) ? 'DIRECT' : 'INDIRECT',
          subtype: subtypes[name],
          description: name,
          masking: isDirect(role[name]) && !(roles & inTheClear),
        }),
      ),
    }));
    return [fields, value];
  }

  return (target) => {
    const node = graph.nodeOf(target);
    const [dataset, known] = inputFields(node);
    const fields = node.columns.map((column) => [
      present(column.field).name,
      { inputFields: inputFields(column, known)[0] },
    ]);
    return { fields: Object.fromEntries(fields), dataset };
  };
}
