import { checkProject } from '../../check/project.ts';
import { projectJsonSchema } from '../../formats/yaml/json-schema.ts';
import { readYamlProject, settingsPath } from '../../formats/yaml/read.ts';
import { unreported } from '../../model/diagnostic.ts';

const schemaFile = 'mapwright.schema.json';

const settings = (name: string) => `# yaml-language-server: $schema=${schemaFile}
name: ${name}

# Mapwright reads every YAML file and workbook under model/, and loads into the DuckDB file mapwright.duckdb.
#
#   mapwright check                  find mistakes, without touching data
#   mapwright preview mart.orders    see the rows, without writing them
#   mapwright run                    load every target
`;

const sources = `# yaml-language-server: $schema=../${schemaFile}

# A source's columns are a contract: each value converts exactly to its type, or it is a fault.
sources:
  raw.orders:
    file: data/orders.csv
    key: [order_id]
    columns:
      order_id: integer
      ordered_on: date
      status: text
      product: text
      quantity: { type: integer, check: quantity > 0 }
      unit_price: decimal(8,2)
`;

const targets = `# yaml-language-server: $schema=../${schemaFile}

targets:
  mart.orders:
    from: raw.orders
    key: [order_id]
    # A faulty row goes to mart.orders__errors and the rest load. Without this line, one fault blocks the load.
    # To see it, change a quantity in data/orders.csv to "two" and run again.
    on_error: quarantine
    steps:
      - filter: status <> 'cancelled'
    columns:
      # A column with no rule copies the input column of its name.
      order_id:
      ordered_on:
      # A rule is a SQL expression. Its type is inferred.
      product: upper(product)
      amount: quantity * unit_price
`;

const orders = `order_id,ordered_on,status,product,quantity,unit_price
1,2026-03-02,paid,Teapot,1,24.50
2,2026-03-02,paid,Mug,4,6.25
3,2026-03-03,cancelled,Kettle,1,39.00
4,2026-03-04,paid,Mug,2,6.25
`;

/** The files of a new project, by their path from its folder. */
export function starterFiles(folderName: string): ReadonlyMap<string, string> {
  const name =
    folderName
      .normalize()
      .replace(/[^\p{L}\p{M}\p{N}]+/gu, '_')
      .replace(/^_|_$/g, '') || 'project';
  return new Map([
    [settingsPath, settings(name)],
    ['model/sources.yaml', sources],
    ['model/targets.yaml', targets],
    ['data/orders.csv', orders],
    [schemaFile, `${JSON.stringify(projectJsonSchema(), null, 2)}\n`],
    ['.gitignore', '*.duckdb\n*.duckdb.wal\n*.duckdb.tmp/\n'],
  ]);
}

/** The same project, with one workbook in the place of the YAML under `model/`. */
export async function sheetStarterFiles(folderName: string): Promise<ReadonlyMap<string, string | Uint8Array>> {
  const { factsOf, workbookOf } = await import('../project/workbook.ts');
  const files = [...starterFiles(folderName)];
  const yaml = files.filter(([path]) => path.endsWith('.yaml')).map(([path, text]) => ({ path, text }));
  const facts = factsOf(checkProject(readYamlProject(yaml, unreported), unreported));
  const workbook = await workbookOf({ yaml, sheets: [] }, facts);
  const others = files.filter(([path]) => !path.startsWith('model/'));
  return new Map<string, string | Uint8Array>([...others, ['model/mappings.xlsx', workbook]]);
}
