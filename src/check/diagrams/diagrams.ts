import { chosenType } from '../../formats/catalog/vendor-types.ts';
import { hasKnownType } from '../../formats/drawio/entities/rows.ts';
import type { Report } from '../../model/diagnostic.ts';
import { type Diagram, type DrawnAttribute, type DrawnEntity, endName, keyOf } from '../../model/diagram.ts';
import { lastPart, nameKey, nearest, suggest } from '../../model/names.ts';
import { isNumber, typeName } from '../../model/type.ts';
import { parseType } from '../../model/type-spelling.ts';
import type { Field } from '../../rule/expr.ts';
import type { CheckedDataset } from '../checked.ts';
import { fieldFor, type Model, meantLink, wholeNamed } from './names.ts';
import { compareLink, type Finding } from './relationships.ts';

/** A type says no more than it spells out: `varchar` is any text, and `number` any number. */
function contradicts(attribute: DrawnAttribute, { type, computed }: Field): boolean {
  const spelling = attribute.type?.toLowerCase() ?? '';
  if (!hasKnownType(attribute) || type.kind === 'unknown' || type.kind === 'null') return false;
  const chosen = chosenType(spelling, 'standard');
  const drawn = parseType(chosen.type);
  if ('problem' in drawn) return false;
  const hasSize = /\(\s*\d/.test(spelling) && !computed && !chosen.foreign;
  if (/^(?:number|numeric)$/.test(spelling) && isNumber(type)) return false;
  if (spelling === 'datetime' && type.kind === 'timestamptz') return false;
  if (drawn.kind !== type.kind) return true;
  return hasSize && typeName(type) !== 'text' && typeName(drawn) !== typeName(type);
}

/** The key, and what tells apart the rows of a table that keeps versions or has a surrogate key. */
function keysOf(dataset: CheckedDataset): (readonly Field[])[] {
  const { key, timeline } = dataset;
  const surrogates = dataset.kind === 'target' ? (dataset.keeping?.surrogates ?? []) : [];
  const entity = [key, ...surrogates.map(({ field }) => [field])];
  const starts = [timeline?.valid.from, timeline?.recorded?.from].filter((field) => field !== undefined);
  return [...entity, ...entity.flatMap((fields) => starts.map((_, at) => [...fields, ...starts.slice(0, at + 1)]))];
}

function compareKey(entity: DrawnEntity, dataset: CheckedDataset): Finding | undefined {
  const drawn = keyOf(entity).map((attribute) => fieldFor(attribute, dataset)?.name);
  if (drawn.length === 0 || drawn.includes(undefined)) return undefined;
  const isDrawn = (key: readonly Field[]) =>
    key.length === new Set(drawn).size && key.every(({ name }) => drawn.includes(name));
  if (keysOf(dataset).some(isDrawn)) return undefined;
  const own = dataset.key.map(({ name }) => name).join(', ');
  const here = `The key of \`${dataset.name}\` is (${drawn.join(', ')}) here`;
  return own
    ? { code: 'diagram-mismatch', message: `${here}, but (${own}) in the model.` }
    : {
        code: 'diagram-unknown',
        message: `${here}, but the model gives it none.`,
        hint: `Add \`key: [${drawn.join(', ')}]\`, or remove the mark.`,
      };
}

/** The nearest name or label, compared as names are. */
function nearestOf(name: string, candidates: readonly string[]): string | undefined {
  const byKey = new Map(candidates.map((each) => [nameKey(each), each]));
  const near = byKey.get(nearest(nameKey(name), byKey.keys()) ?? '');
  return near && `Did you mean \`${near}\`?`;
}

function compareAttribute(attribute: DrawnAttribute, dataset: CheckedDataset): Finding | undefined {
  const field = fieldFor(attribute, dataset);
  if (field) {
    if (wholeNamed(attribute, dataset) || !contradicts(attribute, field)) return undefined;
    const message = `\`${dataset.name}.${field.name}\` is \`${attribute.type}\` here, but \`${typeName(field.type)}\` in the model.`;
    return { code: 'diagram-mismatch', message };
  }
  if (dataset.incomplete) return undefined;
  const names = dataset.columns.map(({ name }) => name);
  const labels = dataset.columns.flatMap(({ label }) => label ?? []);
  const hint = nearestOf(attribute.name, [...labels, ...names]) ?? suggest(attribute.name, names);
  return { code: 'diagram-unknown', message: `\`${dataset.name}\` has no column \`${attribute.name}\`.`, hint };
}

/** Finding the nearest of thousands of names is worth it for the first entities only. */
const suggestionBudget = 200;

function unknownEntities({ directory, meant }: Model): (entity: DrawnEntity) => Finding | undefined {
  let suggestions = 0;
  return (entity) => {
    const { name } = entity;
    const found = meant(entity).map((each) => each.name);
    if (found.length > 1)
      return {
        code: 'diagram-unknown',
        message: `\`${name}\` could be more than one dataset.`,
        hint: `Write one of ${found.slice(0, 12).join(', ')}.`,
      };
    if (directory.mayBeUnparsed(name)) return undefined;
    const datasets = ++suggestions > suggestionBudget ? [] : directory.datasets;
    const names = datasets.map((dataset) => dataset.name.value);
    const elsewhere = directory.qualified(lastPart(name))[0]?.name.value;
    const hint = elsewhere
      ? `Did you mean \`${elsewhere}\`?`
      : (nearestOf(name, [...datasets.flatMap(({ label }) => label ?? []), ...names.map(lastPart), ...names]) ??
        'Rename or remove the entity, or add it to the model.');
    return { code: 'diagram-unknown', message: `The model has no dataset \`${name}\`.`, hint };
  };
}

/** A list with no keys, types or crow's feet is an entity if it shows a dataset's column, or is spelt like a table. */
function isEntity(entity: DrawnEntity, { meant, directory }: Model): boolean {
  const { name, attributes } = entity;
  if (meant(entity).some((dataset) => attributes.some((each) => fieldFor(each, dataset)))) return true;
  const rows = attributes.map((each) => each.name);
  // A lane may list the datasets that are in it.
  if (rows.some((row) => /[\s.]/.test(row) || directory.matching(row).length > 0)) return false;
  const isQualified = /^[\p{L}_][\p{L}\p{N}_]*\.[\p{L}_][\p{L}\p{N}_]*$/u.test(name);
  return (
    isQualified || (rows.length > 0 && meant(entity).length > 0) || rows.some((row) => /_|^id$|\p{Ll}I[dD]$/u.test(row))
  );
}

/** Reports what the ER pages show and the model lacks or contradicts. A diagram may leave out anything. */
export function checkDiagrams(diagrams: readonly Diagram[], model: Model, report: Report): void {
  const unknownEntity = unknownEntities(model);
  for (const { path, pages } of diagrams) {
    for (const page of pages.filter(
      ({ certain, entities }) => certain || entities.some((each) => isEntity(each, model)),
    )) {
      const tell = (finding: Finding | undefined, { name }: DrawnEntity, text: string) => {
        const file = { path, text, drawn: { page: page.name, entity: name } };
        if (finding) report(finding.code, { file, start: 0, end: text.length }, finding.message, finding.hint);
      };
      const parents = page.relationships.map(({ parent }) => parent.entity);
      for (const entity of new Set([...page.entities, ...parents])) {
        const [dataset, other] = model.meant(entity);
        if (!dataset || other) {
          tell(unknownEntity(entity), entity, entity.name);
          continue;
        }
        for (const attribute of entity.attributes) tell(compareAttribute(attribute, dataset), entity, attribute.text);
        if (!dataset.incomplete)
          tell(compareKey(entity, dataset), entity, endName({ entity, attributes: keyOf(entity) }));
      }
      for (const relationship of page.relationships) {
        const { child, parent, kind } = relationship;
        const link = meantLink(relationship, model);
        tell(
          link && compareLink(link, kind),
          child.entity,
          `${endName(child)} ${kind === 'to-one' ? '→' : '—'} ${endName(parent)}`,
        );
      }
    }
  }
}
