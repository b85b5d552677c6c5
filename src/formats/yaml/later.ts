/** What the language designs and this version does not have. To add one, declare it in `shapes/` and take it out here. */

const dataset = ['history', 'pit', 'order'];
const column = ['unit', 'codes', 'pii', 'mask'];
const review = ['reviewed_by', 'approved_by'];
const sections = ['codes', 'units', 'concepts', 'functions', 'tests', 'metrics', 'products'];

/** By the `id` of the record that will take them. */
export const laterKeys: Readonly<Record<string, readonly string[]>> = {
  project: [...sections, 'playbook', 'masking', 'headers', 'sync'],
  modelFile: sections,
  source: [...dataset, 'contract'],
  sourceColumn: column,
  target: [
    ...dataset,
    ...review,
    ...['effective', 'feed', 'deleted_when', 'max_deleted', 'since', 'at', 'known_at', 'unknown_member'],
    ...['times', 'of', 'physical'],
  ],
  targetColumn: [...column, ...review, 'track', 'surrogate', 'audit'],
  joinStep: ['at', 'known_at'],
};

/** By the key that will take them. */
export const laterValues: Readonly<Record<string, readonly string[]>> = {
  load: ['append', 'merge', 'history', 'dual_history', 'pit'],
  missing: ['unknown', 'infer'],
  engine: ['spark'],
};
