import { readYamlProject } from '../../src/formats/yaml/read.ts';
import { collectDiagnostics } from '../../src/model/diagnostic.ts';

/** Reads `mapwright.yaml`, and any further texts as files under `model/`. */
export function read(settings: string, ...models: string[]) {
  const { report, sorted } = collectDiagnostics();
  const files = [
    { path: 'mapwright.yaml', text: settings },
    ...models.map((text, index) => ({ path: `model/${index}.yaml`, text })),
  ];
  return { project: readYamlProject(files, report), diagnostics: sorted() };
}

/** A project of one target whose keys, from line 4, are `lines`. */
export function targetWith(...lines: string[]): string {
  return `targets:\n  t.a:\n    from: s.a\n${lines.map((line) => `    ${line}\n`).join('')}`;
}

/** A project of one target whose columns, from line 5, are `lines`. */
export function columnsWith(...lines: string[]): string {
  return targetWith('columns:', ...lines.map((line) => `  ${line}`));
}

/** A part of the model with each text as its value, and no positions. */
export function plain(model: unknown): unknown {
  return JSON.parse(
    JSON.stringify(model, (key, part) => (key === 'at' ? undefined : part?.file?.text ? part.value : part)),
  );
}
