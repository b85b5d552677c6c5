import type { CheckedTarget } from '../../check/checked.ts';
import { groupBy } from '../../model/group-by.ts';
import { errorsSuffix } from '../../model/placement.ts';
import type { BuiltFile } from '../../plan/scripts/build.ts';
import { asValue } from './jinja.ts';
import { helperMacros, materializations, schemaNaming, testMacros } from './macros.ts';
import { errorsModel, inlineModel, loadModel } from './models.ts';
import { exposureProperties, modelProperties, sourceProperties, yamlFile } from './properties.ts';
import { runMacros } from './run-macros.ts';
import type { Export } from './setting.ts';
import { varMacros } from './var-macros.ts';

export const projectFile = 'dbt_project.yml';

/** The models and their macros, each in the folder `within` of `models/` and `macros/`. */
export function* modelFiles(from: Export, within: string): Generator<BuiltFile> {
  const { project, names } = from;
  const macros = {
    helpers: helperMacros,
    materializations,
    tests: testMacros,
    run_log: runMacros(from),
    vars: varMacros(project.params),
  };
  for (const [name, content] of Object.entries(macros))
    yield { path: `macros/${within}mapwright_${name}.sql`, content };
  yield { path: `models/${within}sources.yml`, content: sourceProperties(from) };
  const exposures = exposureProperties(from);
  if (exposures) yield { path: `models/${within}exposures.yml`, content: exposures };

  const folderOf = (target: CheckedTarget) => `models/${within}${names.groupOf(target)}`;
  for (const target of project.targets) {
    const path = `${folderOf(target)}/${names.of(target)}`;
    if (target.load === 'inline') yield { path: `${path}.sql`, content: inlineModel(target, from) };
    else {
      yield { path: `${path}.sql`, content: loadModel(target, from) };
      yield { path: `${path}${errorsSuffix}.sql`, content: errorsModel(target, from) };
    }
  }
  for (const [folder, targets] of groupBy(project.targets, folderOf))
    yield { path: `${folder}/schema.yml`, content: modelProperties(targets, from) };
}

/** The variables of psql. dbt's own file then holds nothing about the server. */
const server = {
  host: "{{ env_var('PGHOST') }}",
  port: "{{ env_var('PGPORT', '5432') | as_number }}",
  user: "{{ env_var('PGUSER') }}",
  password: "{{ env_var('PGPASSWORD', '') }}",
  dbname: "{{ env_var('PGDATABASE') }}",
};

/** What makes the models a project. `database` is the path of a DuckDB file, from the project's folder. */
export function projectFiles({ names, dialect }: Export, environment: string, database?: string): BuiltFile[] {
  // dbt and its adapters have the plain names.
  const name = /^dbt(_|$)/.test(names.project) ? `mapwright_${names.project}` : names.project;
  const output = {
    type: dialect.name,
    ...(database === undefined ? server : { path: asValue(database) }),
    schema: dialect.defaultSchema,
    threads: 4,
  };
  const settings = {
    name,
    profile: name,
    'config-version': 2,
    'require-dbt-version': '>=1.10.8',
    flags: { send_anonymous_usage_stats: false },
  };
  return [
    { path: projectFile, content: yamlFile(settings) },
    {
      path: 'profiles.yml',
      content: yamlFile({ [name]: { target: asValue(environment), outputs: { [environment]: output } } }),
    },
    { path: 'macros/generate_schema_name.sql', content: schemaNaming },
  ];
}
