import type { Report } from '../model/diagnostic.ts';
import { present } from '../model/errors.ts';
import type { Position } from '../model/position.ts';
import type { Param, Project } from '../model/project.ts';
import { constantOf } from '../rule/expr.ts';
import type { CheckedDataset, CheckedParam, CheckedProject } from './checked.ts';
import { Concepts } from './concepts.ts';
import type { Context } from './context.ts';
import { declaredConstant, declaredType } from './declarations.ts';
import { type Dataset, Directory, isTarget } from './directory.ts';
import { Functions } from './functions.ts';
import { checkGovernance } from './governance.ts';
import { checkInlineSizes } from './inline-size.ts';
import type { JoinGap } from './joins/gap.ts';
import { protect } from './masks.ts';
import { NameIndex } from './name-index.ts';
import { inDeclaredOrder, inputsFirst } from './order.ts';
import { equality, parentFields } from './relationships.ts';
import { ruleContext } from './resolve.ts';
import { checkSource } from './source.ts';
import { checkTarget } from './target.ts';
import { checkExamples, checkTests } from './tests.ts';
import { refuseUnbracedTables } from './unbraced.ts';
import { checkVocabulary } from './vocabulary.ts';

/** How deep the check of one dataset may call for the check of another, before the stack is at risk. */
const maxNesting = 500;

function checkParam(param: Param, report: Report): CheckedParam {
  const type = declaredType(param.type, report);
  return {
    name: param.name.value,
    type,
    default: param.default && constantOf(declaredConstant(param.default, type, report)),
    description: param.description,
  };
}

/** `gaps` takes the joins that have no relationship. */
export function checkProject(project: Project, report: Report, gaps: JoinGap[] = []): CheckedProject {
  const directory = new Directory(project, report);
  const params = project.params.map((param) => checkParam(param, report));
  const checked = new Map<Dataset, CheckedDataset>();
  const hasPersonalData = directory.datasets.some(({ columns }) =>
    columns?.some((column) => column.pii || 'mask' in column),
  );
  const underway: Dataset[] = [];

  function need(dataset: Dataset, at: Position): CheckedDataset | undefined {
    const known = checked.get(dataset);
    if (known) return known;
    if (underway.includes(dataset)) {
      const circle = [...underway.slice(underway.indexOf(dataset)), dataset].map(({ name }) => name.value);
      report(
        'cycle',
        at,
        `These datasets read each other in a circle: ${circle.join(' → ')}.`,
        'A dataset cannot depend on itself.',
      );
      return undefined;
    }
    if (underway.length >= maxNesting) {
      report(
        'too-large',
        at,
        `More than ${maxNesting} datasets wait for each other here.`,
        'Look for a circle among them.',
      );
      return undefined;
    }
    underway.push(dataset);
    const check = () => (isTarget(dataset) ? checkTarget(dataset, context) : checkSource(dataset, context));
    const made = functions ? functions.withTodos(check) : check();
    const result = hasPersonalData && made.kind === 'target' ? protect(made, context) : made;
    underway.pop();
    checked.set(dataset, result);
    return result;
  }

  const vocabulary = checkVocabulary(project, report);
  const functions =
    project.functions?.length || project.unparsed.length ? new Functions(project, { report, vocabulary }) : undefined;
  const context: Context = {
    report,
    directory,
    params: new NameIndex(params),
    vocabulary,
    functions,
    concepts: new Concepts(project, ruleContext, report),
    onError: project.onError ?? 'block',
    playbook: project.playbook ?? 'warn',
    masking: new Map(project.masking?.map(({ level, mask }) => [level.toLowerCase(), mask])),
    inferredInto: new Set(
      project.targets.flatMap(({ steps }) =>
        steps.flatMap((step) =>
          step.kind === 'join' && step.missing === 'infer' ? directory.matching(step.dataset.value) : [],
        ),
      ),
    ),
    need,
    gaps,
  };
  for (const dataset of inputsFirst(directory)) need(dataset, dataset.name);
  checkInlineSizes(checked.values(), report);

  const all = inDeclaredOrder([...checked.values()]);
  if (hasPersonalData) refuseUnbracedTables(all, report);
  const sources = all.filter((dataset) => dataset.kind === 'source');
  for (const relationship of sources.flatMap(({ relationships }) => relationships)) {
    const parent = present(checked.get(relationship.parent));
    equality(relationship.fields, parentFields(relationship, parent, context), relationship.at, context);
  }
  return {
    name: project.name,
    definition: project,
    onError: project.onError,
    params,
    environments: project.environments,
    codes: project.codes ?? [],
    sources,
    targets: all.filter((dataset) => dataset.kind === 'target'),
    ...checkGovernance(project, context),
    functions: (functions?.checkDefinitions() ?? []).map((each) => ({
      ...each,
      examples: checkExamples(each, report),
    })),
    tests: checkTests(project.tests ?? [], context),
    // Last, since it also reports the uses that failed.
    concepts: context.concepts.checkDefinitions(context),
  };
}
