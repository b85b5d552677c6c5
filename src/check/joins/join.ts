import { present } from '../../model/errors.ts';
import { nameKey } from '../../model/names.ts';
import type { JoinStep } from '../../model/project.ts';
import { checkCondition } from '../../rule/check-rule.ts';
import { type Expr, fieldsOf, invalid, partsOf } from '../../rule/expr.ts';
import type { Scan } from '../checked.ts';
import { datasetNamed } from '../context.ts';
import type { Dataset } from '../directory.ts';
import { equality, parentFields } from '../relationships.ts';
import { ruleContext } from '../resolve.ts';
import type { Binding, Row } from '../row.ts';
import { reportGap } from './gap.ts';
import { timedJoin } from './time.ts';

/** The condition of the one reference by which the joined dataset points at the driving one. */
function referenceBack(row: Row, step: JoinStep, { relationships }: Binding): Expr | undefined {
  const candidates = [row.driving, ...row.joined].flatMap((binding) =>
    relationships
      .filter(({ parent }) => binding.datasets.includes(parent))
      .map((relationship) => ({ binding, relationship })),
  );
  if (candidates.length > 1) {
    row.context.report(
      'ambiguous-path',
      step.dataset,
      `\`${step.dataset.value}\` has more than one reference to this row.`,
      'Say which you mean with `on`.',
    );
    return invalid;
  }
  if (!candidates[0]) return undefined;
  const { binding, relationship } = candidates[0];
  const parent = present([...row.reads].find(({ definition }) => definition === relationship.parent));
  const names = parentFields(relationship, parent, row.context).map(({ name }) => name);
  const fields = names.flatMap((name) => binding.fields.find((field) => field.name === name) ?? []);
  return fields.length === names.length
    ? equality(fields, relationship.fields, relationship.at, row.context)
    : undefined;
}

function declaredCondition(row: Row, step: JoinStep, scan: Scan, binding: Binding): Expr {
  const path = row.pathTo([scan.dataset.definition], step.dataset);
  if (path === 'ambiguous') return invalid;
  const last = path && row.approach(path, step.dataset);
  if (path) return last ? row.along(last, scan) : invalid;
  const back = referenceBack(row, step, binding);
  if (!back && !row.incomplete) {
    reportGap(row, {
      at: step.dataset,
      message: `Nothing says how \`${step.dataset.value}\` is joined.`,
      hint: 'Add `on`, or declare `references` on a column.',
      wanted: scan.dataset.definition,
      alias: step.as?.value,
    });
  }
  return back ?? invalid;
}

/** Whether rules could not tell this join from something that is in the row, which is reported. */
function nameIsTaken(row: Row, { as, dataset: name }: JoinStep, dataset: Dataset): boolean {
  const { report } = row.context;
  const bindings = [row.driving, ...row.joined.filter(({ automatic }) => !automatic)];
  const taken = bindings.some(({ alias, datasets }) =>
    as
      ? alias !== undefined && nameKey(alias) === nameKey(as.value)
      : alias === undefined && datasets.includes(dataset),
  );
  if (taken && as) report('duplicate-definition', as, `Another join is named \`${as.value}\`.`);
  else if (taken)
    report(
      'duplicate-definition',
      name,
      `\`${name.value}\` is in the row already.`,
      'Give this join a name with `as`.',
    );
  return taken;
}

export function checkJoin(row: Row, step: JoinStep, reader: Dataset): void {
  const { report } = row.context;
  const checked = datasetNamed(step.dataset, row.context, reader);
  if (!checked || nameIsTaken(row, step, checked.definition)) {
    row.incomplete = true;
    return;
  }
  const { scan, binding } = row.scan(checked, step.as?.value);
  let on = step.on || step.broken ? invalid : declaredCondition(row, step, scan, binding);
  // Its own references are not followed while its condition is checked: they would be joined before it.
  const place = row.joined.push({ ...binding, relationships: [] }) - 1;
  if (step.on) {
    on = checkCondition(step.on, ruleContext(row));
    const joinedSide = fieldsOf(on).some((field) => scan.fields.includes(field));
    const constant = fieldsOf(on).length === 0;
    if (!joinedSide && !constant && !partsOf(on).includes(invalid) && !row.incomplete) {
      const hint = `A name with no qualifier means the driving row first. Write \`${scan.alias}.COLUMN\`.`;
      const message = `This condition reads no column of \`${scan.alias}\`.`;
      reportGap(
        row,
        { at: step.on, message, hint, wanted: checked.definition, alias: step.as?.value },
        row.joined.slice(0, place),
      );
    }
  }
  const timed = timedJoin(row, step, scan, on);
  row.joined[place] = binding;
  const { type = 'left', missing = 'keep', many = false, onError } = step;
  if (type === 'inner' && step.missing)
    report(
      'invalid-value',
      step.at,
      'An inner join filters the rows with no match, so `missing` has no meaning.',
      'Remove one of the two.',
    );
  if (many || type === 'full') row.key = [];
  row.steps.push({ kind: 'join', ...timed, type, missing, many, automatic: false, onError });
}
