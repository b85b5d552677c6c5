name: snapshots
sources:
  erp.orders:
    columns: { order_id: integer, status: text, placed: date }
  erp.lines:
    columns:
      line_id: integer
      order_id: { type: integer, references: erp.orders.order_id }
      quantity: { type: integer, check: quantity > 0 }
      price: decimal(10,2)
targets:
  dw.paid:
    from: erp.orders
    steps:
      - filter: status = 'paid'
    columns: { order_id: order_id, placed: placed }
  dw.sales:
    from: erp.lines
    key: [line_id]
    on_error: quarantine
    columns: { line_id: line_id, placed: orders.placed, amount: quantity * price }
  dw.daily:
    from: dw.sales
    steps:
      - aggregate: { by: [placed], measures: { lines: count(*), largest: max(amount) } }
