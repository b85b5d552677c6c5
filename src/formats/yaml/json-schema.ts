import type { JsonSchema } from './shape.ts';
import { settingsFile } from './shapes/project.ts';

/** The JSON Schema of `mapwright.yaml`. A file under `model/` holds a part of the same keys. */
export function projectJsonSchema(): JsonSchema {
  const all: Record<string, JsonSchema> = {};
  settingsFile.schema(all);
  const { project, ...definitions } = all;
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Mapwright project',
    description: '`mapwright.yaml`, or a file under `model/`. Only `mapwright.yaml` holds settings.',
    ...project,
    definitions,
  };
}
