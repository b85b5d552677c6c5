/** Postgres cuts a longer name without an error. */
export const nameBytes = 63;

/** Every table has these, so none can have a column of its own by such a name. */
export const systemColumns: ReadonlySet<string> = new Set(['tableoid', 'xmin', 'cmin', 'xmax', 'cmax', 'ctid']);
