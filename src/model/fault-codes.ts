export const faultCodes = [
  'bad_value',
  'required',
  'check_failed',
  'unknown_code',
  'division_by_zero',
  'duplicate_key',
  'no_match',
  'many_matches',
  'malformed_row',
  'group_rejected',
] as const;
