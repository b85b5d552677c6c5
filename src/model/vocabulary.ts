import type { Text } from './position.ts';

export interface CodeSetDefinition {
  readonly name: Text;
  /** In a list, no code has a meaning. */
  readonly codes: readonly { readonly code: Text; readonly meaning?: string }[];
}

export interface UnitDefinition {
  readonly name: Text;
  /** What one of it is in another unit, such as `0.01 USD`. */
  readonly worth: Text;
}

export interface Concept {
  readonly name: Text;
  readonly on: Text;
  readonly rule: Text;
  readonly description?: string;
}

export interface Metric {
  readonly name: Text;
  readonly from: Text;
  readonly rule: Text;
  readonly unit?: Text;
  readonly label?: string;
  readonly description?: string;
  readonly owner?: string;
}

export interface Product {
  readonly name: Text;
  readonly metrics?: readonly Text[];
  readonly datasets?: readonly Text[];
  readonly label?: string;
  readonly description?: string;
  readonly owner?: string;
}

/** The sections that say what data means, and who depends on it. */
export interface VocabularySections {
  readonly codes?: readonly CodeSetDefinition[];
  readonly units?: readonly UnitDefinition[];
  readonly concepts?: readonly Concept[];
  readonly metrics?: readonly Metric[];
  readonly products?: readonly Product[];
}

export interface Review {
  readonly reviewedBy?: string;
  readonly approvedBy?: string;
}
