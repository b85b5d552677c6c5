import type { Session } from '../engine/warehouse.ts';
import { byKey } from '../model/order.ts';
import type { TableName } from '../model/stored.ts';
import { type Loader, rollBack } from './attempt.ts';
import { recover } from './delta/journal.ts';
import { locked } from './locked.ts';

type Work<Result> = (loader: Loader) => Promise<Result>;

/** Keeps other runs off a target's tables, and looks again at what is there by then. */
function amongRuns<Result>(outer: Loader, session: Session, place: TableName, work: Work<Result>): Promise<Result> {
  const { printer, setting, warehouse } = outer;
  return locked(outer, session, place, async (lease) => {
    const loader = lease ? { ...outer, leases: new Map(outer.leases).set(printer.table(place), lease) } : outer;
    try {
      if (lease) await recover(loader, session, lease);
      const catalog = await warehouse.catalog(place);
      const near = ({ schema, name }: TableName) =>
        schema === place.schema && (name === place.name || name.startsWith(`${place.name}__`));
      return await work({
        ...loader,
        setting: { ...setting, found: (name) => (near(name) ? catalog.find(name) : setting.found(name)) },
      });
    } catch (error) {
      await rollBack(session, loader);
      throw error;
    }
  });
}

/** Where this run has the warehouse to itself, only its own loads take turns. */
function amongLoads<Result>(loader: Loader, place: TableName, work: Work<Result>): Promise<Result> {
  const name = loader.printer.table(place);
  const result = (loader.turns.get(name) ?? Promise.resolve()).then(() => work(loader));
  loader.turns.set(
    name,
    result.catch(() => undefined),
  );
  return result;
}

/** Works on some targets' tables while nothing else does. All take them in one order, so that none waits in a circle. */
export function holding<Result>(
  loader: Loader,
  session: Session,
  places: readonly TableName[],
  work: Work<Result>,
): Promise<Result> {
  const byName = new Map(places.map((place) => [loader.printer.table(place), place]));
  const ordered = [...byName].sort(byKey);
  const hold =
    (place: TableName, inner: Work<Result>): Work<Result> =>
    (outer) =>
      outer.setting.dialect.can.sharesWarehouse
        ? amongRuns(outer, session, place, inner)
        : amongLoads(outer, place, inner);
  return ordered.reduceRight((inner, [, place]) => hold(place, inner), work)(loader);
}
