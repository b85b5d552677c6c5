/** What the language designs and this version does not have. To add one, declare it in `shapes/` and take it out here. */

const column = ['pii', 'mask'];
const sections = ['functions', 'tests'];

/** By the `id` of the record that will take them. */
export const laterKeys: Readonly<Record<string, readonly string[]>> = {
  project: [...sections, 'playbook', 'masking', 'headers', 'sync'],
  modelFile: sections,
  sourceColumn: column,

  physical: ['primary_index', 'unique_primary_index', 'partition_by', 'cluster_by'],
  targetColumn: column,
};

/** By the key that will take them. */
export const laterValues: Readonly<Record<string, readonly string[]>> = {
  engine: ['spark'],
};
