import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import type { CheckedProject } from '../../check/checked.ts';
import { isStored } from '../../check/inputs.ts';
import { indexOf } from '../../check/name-index.ts';
import { asWord, dagId } from '../../formats/airflow/names.ts';
import { readSchedule } from '../../formats/airflow/schedule.ts';
import { dagOf, dirVariable } from '../../formats/airflow/write.ts';
import { MapwrightError, present } from '../../model/errors.ts';
import { pathFrom } from '../../model/file-names.ts';
import type { Compiled } from '../check/check.ts';
import { writeWhole } from '../output/write-whole.ts';
import { loadInputs } from '../project/load-inputs.ts';
import type { Exported, ExportOptions } from './export.ts';
import { alreadyThere, outPath } from './out.ts';

/** A folder of DAGs is shared with others, so it gets no manifest. The file's last line shows any edit. */
const sealed = (text: string) => `${text}\n# Digest of the lines above: ${hash('sha256', text)}\n`;

function isSealed(path: string): boolean {
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  return text === sealed(text.replace(/\n.*\n$/, ''));
}

function refuseUnnameable({ targets, params }: CheckedProject): void {
  if (!targets.some(isStored)) throw new MapwrightError('The project has no stored target to write a task for.');
  const plus = targets.filter(isStored).find(({ name }) => /^\+|\+$/.test(name));
  if (plus)
    throw new MapwrightError(
      `No task can load \`${plus.name}\` alone, since \`run\` takes a + at either end for the targets around it.`,
      'Rename the target.',
    );
  const equals = params.find(({ name }) => name.includes('='));
  if (equals) throw new MapwrightError(`--param cannot set \`${equals.name}\`, which has a = in it.`, 'Rename it.');
}

function paramValues(project: CheckedProject, { params = {} }: ExportOptions): Map<string, string> {
  const { param } = loadInputs(project, { params });
  const names = Object.keys(params).map((name) => present(indexOf(project.params).find(name)[0]).name);
  return new Map(names.map((name) => [name, param(name)]));
}

export async function exportAirflow(compiled: Compiled, options: ExportOptions): Promise<Exported> {
  const { certified, env, force } = options;
  const schedule = options.schedule === undefined ? undefined : readSchedule(options.schedule);
  const number = typeof certified === 'number' ? certified : undefined;
  const { root, project, destination } = compiled;
  refuseUnnameable(project);

  const id = dagId(project.name, env);
  const named = outPath(options, root);
  const path = /\.py$/i.test(named) ? named : join(named, `${asWord(id)}_dag.py`);
  const isInside = path.startsWith(root + sep);
  // Named even by default, so that the tasks go on with this warehouse when another becomes the first.
  const environment = env ?? project.environments[0]?.name.value;
  const values = paramValues(project, options);
  const text = dagOf(project, {
    id,
    schedule,
    options: [
      ...(environment === undefined ? [] : [`--env=${environment}`]),
      ...(certified ? [number === undefined ? '--certified' : `--certified=${number}`] : []),
    ],
    values,
    projectDir: isInside ? pathFrom(dirname(path), root) || '.' : undefined,
    oneWriter: !destination.dialect.can.sharesWarehouse,
  });
  if (!force && statSync(path, { throwIfNoEntry: false })?.size && !isSealed(path)) throw alreadyThere(path);
  writeWhole(path, sealed(text));

  const unset = project.params.filter((param) => param.default === undefined && !values.has(param.name));
  const notes = [
    `${isInside ? 'If you move the file out of the project, set' : 'Set'} the Airflow variable ${dirVariable(id)} to the project's folder on the worker.`,
    ...unset.map(({ name }) => `The parameter ${name} has no value. Give it one with --param, or in each run.`),
    ...project.targets
      .filter(({ todo }) => todo.length > 0)
      .map(({ name }) => `${name} has a rule that is still a todo, so the tasks that need it will fail.`),
  ];
  return { written: [path], notes };
}
