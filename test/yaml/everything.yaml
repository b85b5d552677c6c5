name: shop
format: 1
on_error: quarantine
params:
  floor: integer
  period: { type: date, default: 2026-01-01, description: The first day }
environments:
  dev: { engine: duckdb, path: dev.duckdb }

sources:
  erp.orders:
    label: Order
    owner: erp-team
    layer: source
    file: data/orders.tsv
    separator: \t
    encoding: windows-1252
    trim: No
    may_lack: [tax]
    nulls: [NA, null, ""]
    decimal: ","
    thousands: .
    key: order_id
    columns:
      order_id: text
      country: { type: text(2), default: NO, case_sensitive: false }
      total: &money
        type: decimal(8,2)
        check: total >= 0 # refunds have their own table
      tax: { <<: *money, check: [tax >= 0, tax < total] }
      placed: { type: timestamp, format: DD.MM.YYYY HH24:MI, timezone: Europe/Oslo }
  erp.lines:
    sql:
      default: select * from {{ erp.orders }}
      duckdb: from {{ erp.orders }}
    references: { columns: [order_id], to: erp.orders }
    columns: { order_id: { type: text, references: erp.orders.order_id }, qty: integer }

targets:
  dw.sales:
    description: |
      What was sold,
      by Zoë's count.
    from: erp.lines
    load: table
    unique: [[order_id, agent], [version]]
    quarantine_together: [order_id]
    max_quarantined: 2.5%
    checks:
      enough: count(*) >= 1
      sane: { rule: qty < 100, on_error: warn }
    steps:
      - union: erp.lines
      - derive:
          Double Qty: qty * 2
      - filter: qty > params.floor
      - join: erp.orders
        as: o
        on: o.order_id = order_id
        type: inner
        missing: fault
        many: yes
      - latest: { per: order_id, by: [placed] }
      - aggregate:
          by: [order_id]
          measures: { qty: sum(qty) }
    columns:
      order_id:
      qty: { type: integer, required: TRUE, on_error: block }
      agent: { value: 007 }
      version: { value: 1.10 }
      nothing: { type: text, rule: null }
      tag: "'#' || order_id"
      raw: { type: text, sql: "{{ order_id }}" }
      margin: { type: integer, todo: Ask finance }
