# yaml-language-server: $schema=../../../schema/mapwright.schema.json
# A source's columns are a contract: a value converts exactly, or it is a fault.
sources:
  erp.orders:
    owner: erp-team
    contract: { version: 1 }
    file: data/orders.csv
    key: [order_id]
    columns:
      order_id: text
      customer_id: text
      # An instant needs its offset. Order A7 has none, and no zone is guessed for it.
      ordered_at: timestamptz
      status: { type: text, codes: order_status }

  erp.order_lines:
    owner: erp-team
    contract: { version: 1 }
    file: data/order_lines.csv
    key: [order_id, line_no]
    columns:
      # A mapping of lines can name an order's columns, and the join is made for it.
      order_id: { type: text, references: erp.orders.order_id }
      line_no: integer
      product: text
      # Line 2 of A5 says "two", and line 3 of A4 is negative.
      quantity: { type: integer, unit: item, check: quantity > 0 }
      unit_price: { type: "decimal(10,2)", unit: USD/item }
      unit_cost: { type: integer, unit: cent/item }

  crm.customers:
    description: A row for each change to a customer, in any order.
    owner: crm-team
    contract: { version: 1 }
    file: data/customers.csv
    columns:
      customer_id: text
      segment: { type: text, codes: segment }
      changed_at: timestamptz

  wms.stock_count:
    description: One day's count of each product in each depot.
    owner: logistics
    contract: { version: 1 }
    file: data/stock_count.csv
    columns:
      counted_on: date
      depot: text
      product: text
      on_hand: { type: integer, unit: item, required: true, check: on_hand >= 0 }
