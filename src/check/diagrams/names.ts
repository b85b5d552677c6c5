import { numberedIn } from '../../formats/drawio/entities/import.ts';
import { unreported } from '../../model/diagnostic.ts';
import type { Diagram, DrawnAttribute, DrawnEnd, DrawnEntity, DrawnRelationship } from '../../model/diagram.ts';
import { memoized } from '../../model/memoized.ts';
import type { Project } from '../../model/project.ts';
import type { Field } from '../../rule/expr.ts';
import type { CheckedDataset, CheckedProject } from '../checked.ts';
import { type Dataset, Directory } from '../directory.ts';
import { indexOf } from '../name-index.ts';

/** A checked project, as diagrams name it. */
export interface Model {
  readonly project: CheckedProject;
  readonly directory: Directory;
  /** The datasets that fit an entity best: by its name, and then by its attributes. */
  readonly meant: (entity: DrawnEntity) => readonly CheckedDataset[];
}

/** `Order Date` may have been read as a name and a type, and `sale_price gross` as a name and a type of its own. */
export function wholeNamed({ name, type }: DrawnAttribute, { columns }: CheckedDataset): Field | undefined {
  return type !== undefined && indexOf(columns).find(name).length === 0
    ? indexOf(columns).find(`${name} ${type}`)[0]
    : undefined;
}

export function fieldFor(attribute: DrawnAttribute, dataset: CheckedDataset): Field | undefined {
  return indexOf(dataset.columns).find(attribute.name)[0] ?? wholeNamed(attribute, dataset);
}

export function modelOf(written: Project, project: CheckedProject, diagrams: readonly Diagram[]): Model {
  const directory = new Directory(written, unreported);
  const checked = new Map<Dataset, CheckedDataset>(
    [...project.sources, ...project.targets].map((each) => [each.definition, each]),
  );
  const numbered = new Map(diagrams.flatMap(({ pages }) => numberedIn(pages)));
  const meant = memoized((entity: DrawnEntity) => {
    const named = [numbered.get(entity) ?? [], entity.name, entity.otherNames]
      .flat()
      .map((name) => directory.matching(name));
    const found = named.find(({ length }) => length === 1) ?? named.find(({ length }) => length > 0) ?? [];
    const datasets = found.flatMap((each) => checked.get(each) ?? []);
    if (datasets.length < 2) return datasets;
    const scores = datasets.map((dataset) => entity.attributes.filter((each) => fieldFor(each, dataset)).length);
    const best = scores.reduce((a, b) => Math.max(a, b));
    return datasets.filter((_, index) => scores[index] === best);
  });
  return { project, directory, meant };
}

export interface Link {
  readonly child: CheckedDataset;
  readonly parent: CheckedDataset;
  /** A column of the child with one of the parent. Empty where they are not known. */
  readonly pairs: readonly (readonly [Field, Field])[];
}

/** A drawn relationship in the model's terms, unless the model lacks something that it names. */
export function meantLink(relationship: DrawnRelationship, { meant }: Model): Link | undefined {
  const datasetAt = ({ entity }: DrawnEnd) => (meant(entity).length === 1 ? meant(entity)[0] : undefined);
  const [child, parent] = [datasetAt(relationship.child), datasetAt(relationship.parent)];
  if (!child || !parent) return undefined;
  const pairs: [Field, Field][] = [];
  for (const [index, attribute] of relationship.child.attributes.entries()) {
    const other = relationship.parent.attributes[index];
    if (!other) return { child, parent, pairs: [] };
    const [ours, theirs] = [fieldFor(attribute, child), fieldFor(other, parent)];
    if (!ours || !theirs) return undefined;
    pairs.push([ours, theirs]);
  }
  return { child, parent, pairs };
}
