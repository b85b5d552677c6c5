function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const align = (cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]));
  return rows.map((row) => `  ${row.map(align).join('   ')}`).join('\n');
}

function resultRow([{ name }, { failure, seconds, fastest, slowest, megabytes }]) {
  if (failure) return [name, 'no result'];
  const memory = megabytes ? `${megabytes.toFixed(0)} MB` : 'unknown';
  return [name, `${seconds.toFixed(3)} s`, `${fastest.toFixed(3)} to ${slowest.toFixed(3)}`, memory];
}

function verdictRow({ what, value, unit, atLeast, atMost, met }) {
  const goal = atLeast ? `at least ${atLeast}${unit}` : `at most ${atMost}${unit}`;
  if (met === undefined) return [what, '-', goal, 'not measured'];
  return [what, `${value.toFixed(unit === 'x' ? 2 : 0)}${unit}`, goal, met ? 'met' : 'MISSED'];
}

export function report(title, results, verdicts) {
  const failures = [...results].filter(([, { failure }]) => failure);
  return [
    `\n${title}`,
    table([['contender', 'time', 'range', 'peak memory'], ...[...results].map(resultRow)]),
    table([['comparison', 'measured', 'goal', 'verdict'], ...verdicts.map(verdictRow)]),
    ...failures.map(([{ name }, { failure }]) => `  ${name}: ${failure.replaceAll('\n', '\n    ')}`),
  ].join('\n\n');
}
