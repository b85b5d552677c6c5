// Sales through a year, and accounts that change at the start of each quarter.

export const quarters = ['01', '04', '07', '10'].map((month) => `2025-${month}-01T00:00:00Z`);

/** One account in a hundred closes in the last quarter, so the latest earlier version is not always the valid one. */
export function accountsSql(accounts, quarter) {
  const open = quarter === quarters.length - 1 ? 'i % 100 > 0' : 'true';
  return `select i as account_id, 'tier ' || (i + ${quarter}) % 5 as tier from range(${accounts}) as t(i) where ${open}`;
}

/** Some sales come before the first version, and some fall on a boundary. */
export function salesSql(sales, accounts) {
  const hour = 'cast(hash(i, 1) % 8784 as bigint) - 24';
  return `select i as sale_id, cast(hash(i) % ${accounts} as bigint) as account_id,
    to_timestamp(epoch(timestamptz '${quarters[0]}') + 3600 * (${hour})) as sold_at,
    cast(i * 104729 % 100003 * 0.01 as decimal(12,2)) as amount
    from range(${sales}) as t(i)`;
}

export const salesModel = `sources:
  raw.accounts:
    columns: { account_id: bigint, tier: text }
  raw.sales:
    columns: { sale_id: bigint, account_id: bigint, sold_at: timestamptz, amount: "decimal(12,2)" }
targets:
  dw.accounts:
    from: raw.accounts
    key: [account_id]
    load: history
    columns:
      account_sk: { surrogate: version }
      account_id:
      tier:
  dw.sales:
    from: raw.sales
    steps:
      - join: dw.accounts
        as: account
        on: account.account_id = sales.account_id
        at: sold_at
        missing: keep
    columns:
      sale_id:
      sold_at:
      amount:
      account_sk: account.account_sk
`;

const join = (
  kind,
  end,
  surrogate = 'a.account_sk',
) => `select s.sale_id, s.sold_at, s.amount, ${surrogate} as account_sk
  from raw.sales s ${kind} join dw.accounts a on a.account_id = s.account_id and s.sold_at >= a.valid_from ${end}`;

export const handWrittenJoins = {
  coalesce: join('left', "and s.sold_at < coalesce(a.valid_to, timestamptz 'infinity')"),
  or: join('left', 'and (s.sold_at < a.valid_to or a.valid_to is null)'),
  asof: join('asof left', '', 'case when a.valid_to is null or s.sold_at < a.valid_to then a.account_sk end'),
};
