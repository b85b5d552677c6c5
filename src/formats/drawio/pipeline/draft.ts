import { nameKey } from '../../../model/names.ts';
import { parseType } from '../../../model/type-spelling.ts';
import { oneLine } from '../../../model/wording.ts';
import { namesIn, parsed } from '../../../rule/written.ts';
import { blank, type Keys, some, type Written } from '../../definitions.ts';
import { type Field, fieldsOf, ownField } from '../../sheet/book/fields.ts';
import { isProse } from '../../sheet/rule-text.ts';
import type { Block } from './blocks.ts';
import { entriesIn, fillingOf, flowValue, isUnfilled, lineOf } from './lines.ts';
import { flow, keyMarks, ruleSettings } from './text.ts';

/** Whether the project has something of this name, in the form of `nameKey`. Names with spaces look like prose. */
export type IsKnown = (key: string) => boolean;

const [by, per] = [ownField('by', 'list', ''), ownField('per', 'list', '')];
const settingsOf = {
  join: fieldsOf('joinStep', ['join']),
  aggregate: [by],
  latest: [per, by],
  output: fieldsOf('target', ['from', 'steps', 'columns']),
};

const keyOf = (name: string) => name.toLowerCase().replaceAll(' ', '_');
const fieldFor = (fields: readonly Field[], entry: string) => {
  const [, name = ''] = /^([a-z_ ]+?) ?:(?!:)/i.exec(entry) ?? [];
  return fields.find(({ path }) => path[0] === keyOf(name));
};
const asWritten = (rule: string) => (/^null$/i.test(rule) ? null : rule);

/** One target, as its blocks are read from the first to the last. */
export class Draft {
  readonly steps: Written[] = [];
  /** What could not be understood and is no column's own. Any of it keeps the target from running. */
  readonly held: string[] = [];
  /** What each column that is work to do says. */
  readonly todos = new Map<string, string>();
  readonly notes: string[] = [];
  private readonly own = new Set<string>();
  /** What the derived columns say that are still in prose. */
  private readonly awaited = new Map<string, string>();
  private readonly isKnown: IsKnown;

  constructor(isKnown: IsKnown) {
    this.isKnown = (key) => this.own.has(key) || isKnown(key);
  }

  hold(text: string): void {
    this.held.push(oneLine(text));
  }

  private isRule(rule: string): boolean {
    const tree = parsed(rule);
    if (!tree || isProse(rule, tree, this.isKnown)) return false;
    return !namesIn(tree).some(({ parts }) => parts.length === 1 && this.awaited.has(nameKey(parts[0] ?? '')));
  }

  private ruleIn(text: string): string | undefined {
    const { rule, keys } = fillingOf(text) ?? {};
    return rule !== undefined && keys?.size === 0 && this.isRule(rule) ? rule : undefined;
  }

  private namedRules(entries: readonly string[], kind: string): Map<string, Written> {
    const rules = new Map<string, Written>();
    for (const entry of entries) {
      const { name, value } = lineOf(entry) ?? {};
      const rule = value === undefined ? undefined : this.ruleIn(value);
      if (name !== undefined && rule !== undefined && !rules.has(name)) rules.set(name, asWritten(rule));
      else {
        this.hold(`${kind} ${entry}`);
        if (name !== undefined && value !== undefined && !rules.has(name)) this.awaited.set(nameKey(name), value);
      }
      if (name !== undefined && value !== undefined) this.own.add(nameKey(name));
    }
    return rules;
  }

  private settingValue({ path: [key = ''], kind }: Field, text: string): Written | undefined {
    // A moment may be a bare date, which is no rule.
    if (ruleSettings.has(key)) return key.endsWith('at') && /^\d/.test(text) ? text : this.ruleIn(text);
    const value = /^[[{"]/.test(text) ? flowValue(text) : kind === 'list' ? text.split(/\s*,\s*/) : text;
    const isAwaited = (name: unknown) => typeof name === 'string' && this.awaited.has(nameKey(name));
    return (key === 'by' || key === 'per') && Array.isArray(value) && value.some(isAwaited) ? undefined : value;
  }

  /** A setting that is left as the library shows it is not given. One that is not understood is `undefined`. */
  private settings(kind: keyof typeof settingsOf, entries: readonly string[]): Record<string, Written | undefined> {
    const settings: Record<string, Written | undefined> = {};
    for (const entry of entries) {
      const field = fieldFor(settingsOf[kind], entry);
      const [key = ''] = field?.path ?? [];
      const text = entry.slice(entry.indexOf(':') + 1).trim();
      if (field && (text === '' || isUnfilled(text))) continue;
      const value = field && !(key in settings) ? this.settingValue(field, text) : undefined;
      if (value === undefined) this.hold(`${kind} ${entry}`);
      if (field) settings[key] ??= value;
    }
    return settings;
  }

  /** A block has its settings over its line and its columns under it. With no line, they are told by their names. */
  private parts(kind: 'aggregate' | 'output', { above, rows }: Block, lead = ''): [string[], string[]] {
    const entries = rows.flatMap(entriesIn).filter((entry) => !/^<name>(?::\s*<\w+>)?$/.test(entry));
    if (above) return [[lead, ...above].flatMap(entriesIn), entries];
    const settings = entries.filter((entry) => fieldFor(settingsOf[kind], entry));
    for (const entry of kind === 'output' ? settings : [])
      this.notes.push(`\`${oneLine(entry)}\` was taken for a setting. If it is a column, write \`=\` for its colon.`);
    return [[...entriesIn(lead), ...settings], entries.filter((entry) => !settings.includes(entry))];
  }

  private join(dataset: string, entries: readonly string[]): void {
    const labelled = entries.map((entry) =>
      /^[\w ]+:(?!:)/.test(entry) ? entry : `on: ${entry.replace(/^on\s/i, '')}`,
    );
    for (const entry of labelled) if (/^as ?:/i.test(entry)) this.own.add(nameKey(lineOf(entry)?.value ?? ''));
    const settings = this.settings('join', labelled);
    if ('on' in settings && settings.on === undefined) {
      // The join stays, so that the rules that read it can be checked.
      settings.on = 'false';
      this.hold(`Until its condition is a rule, the join of ${dataset} has \`on: false\`.`);
    }
    this.steps.push({ join: dataset, ...settings });
  }

  /** `datasets` are those that a join or a union brings in. */
  step(block: Block, datasets: readonly string[]): void {
    const { kind, title, subject } = block;
    const isNamed = kind === 'join' || kind === 'union';
    const labels = [isNamed ? '' : subject, ...(block.above ?? []), ...block.rows];
    const entries = labels.flatMap(entriesIn);
    if (kind === 'join') this.join(datasets[0] ?? '', entries);
    else if (kind === 'union') {
      for (const entry of entries) this.hold(`union ${entry}`);
      this.steps.push({ union: datasets.length === 1 ? datasets[0] : datasets });
    } else if (kind === 'filter') {
      const text = entries.join('\n');
      const rule = this.ruleIn(text);
      if (rule === undefined) this.hold(`filter ${text}`);
      else this.steps.push({ filter: asWritten(rule) });
    } else if (kind === 'derive') {
      const derive = this.namedRules(entries, kind);
      if (derive.size > 0) this.steps.push({ derive });
      else if (entries.length === 0) this.hold('derive, with no columns');
    } else if (kind === 'latest') {
      const latest = this.settings(kind, entries);
      if (latest.per && latest.by) this.steps.push({ latest });
      else this.hold(`latest needs \`per\` and \`by\`, and has: ${entries.join('; ')}`);
    } else if (kind === 'aggregate') {
      const [above, below] = this.parts(kind, block, subject);
      const [settings, measures] = [this.settings(kind, above), this.namedRules(below, kind)];
      if (settings.by || measures.size > 0)
        this.steps.push({ aggregate: { ...settings, measures: measures.size > 0 ? measures : undefined } });
      else this.hold('aggregate needs `by` or a measure');
    } else this.hold([title, ...labels.slice(1)].join(' '));
  }

  private column(name: string, text: string): Written {
    const filling = fillingOf(text);
    const keys: Keys = Object.fromEntries(filling?.keys ?? []);
    const hasKeys = Object.keys(keys).length > 0;
    const postponed = (todo: string) => {
      this.todos.set(name, oneLine(todo));
      return { ...keys, todo: oneLine(todo) };
    };
    if (!filling) return postponed(text);
    const { rule, exact } = filling;
    if (rule === undefined) {
      const awaited = this.awaited.get(nameKey(name));
      const isFilled = ['value', 'sql', 'todo', 'surrogate', 'audit', 'omit'].some((key) => key in keys);
      if (typeof keys.todo === 'string') this.todos.set(name, keys.todo);
      return awaited !== undefined && !isFilled ? postponed(awaited) : hasKeys ? keys : blank;
    }
    // An attribute from the library is a name and a type.
    if (!exact && 'kind' in parseType(rule) && !('type' in keys))
      return this.isKnown(nameKey(rule)) ? postponed(`${rule} (a type, or the column?)`) : { type: rule, ...keys };
    if (!this.isRule(rule)) return postponed(rule);
    return hasKeys || asWritten(rule) === null ? { ...keys, rule: asWritten(rule) } : rule;
  }

  /** The whole target. Nothing can be held after this. */
  output(block: Block, from: string): Keys {
    const [above, below] = this.parts('output', block);
    const columns = new Map<string, Written>();
    const marked: string[] = [];
    for (const entry of below) {
      const [marks = ''] = keyMarks.exec(entry) ?? [];
      const { name, value = '' } = lineOf(entry.slice(marks.length)) ?? {};
      const isSentence = name && !value && !/^["[]/.test(entry) && /\s/.test(name) && !this.isKnown(nameKey(name));
      if (name === undefined || isSentence || name.startsWith('~~') || columns.has(name)) this.hold(`output ${entry}`);
      else {
        columns.set(name, this.column(name, value));
        this.own.add(nameKey(name));
        if (marks.includes('PK')) marked.push(name);
      }
    }
    const settings = this.settings('output', above);
    if (marked.length > 0) settings.key ??= marked;
    if (marked.length > 0 && flow(marked) !== flow(settings.key ?? []))
      this.hold(`PK marks ${marked.join(', ')}, and \`key\` says otherwise.`);
    if (columns.size === 0 && this.held.length > 0) settings.inherit ??= true;
    let number = 0;
    for (const todo of this.held) {
      while (this.isKnown(`todo${++number}`));
      columns.set(`todo_${number}`, { todo });
      this.todos.set(`todo_${number}`, todo);
    }

    return {
      from,
      ...settings,
      steps: some(this.steps),
      columns: columns.size > 0 ? columns : undefined,
    };
  }
}
