# yaml-language-server: $schema=../../../schema/mapwright.schema.json
targets:
  warehouse.dim_customer:
    description: Each version of each customer.
    owner: finance-data
    from: crm.customers
    key: [customer_id]
    # A version starts when the change happened, however late it arrives. When it became known is kept too.
    load: dual_history
    effective: changed_at
    on_error: block
    # The row, with key -1, for sales whose customer had no version at the time.
    unknown_member: { segment: Unknown }
    columns:
      customer_sk: { surrogate: version }
      # A column with no rule copies the input column of its name.
      customer_id:
      segment:

  warehouse.fact_sales:
    description: The lines of paid orders.
    owner: finance-data
    from: erp.order_lines
    key: [order_id, line_no]
    load: merge
    # A bad line goes to warehouse.fact_sales__errors, and the others load.
    on_error: quarantine
    steps:
      # item * USD/item is USD.
      - derive:
          Line Amount: quantity * unit_price
          Line Cost: convert(quantity * unit_cost, 'USD')
      - filter: Paid Order
      # The customer as they were when they ordered, not as they are now. A2 falls on the very moment that C1
      # became a business, and takes the new version. A4's customer is not in the CRM, and A5 is older than
      # its customer's first version: both take the unknown member, so their money still counts.
      - join: warehouse.dim_customer
        as: customer
        on: customer.customer_id = orders.customer_id
        at: orders.ordered_at
        missing: unknown
    columns:
      order_id:
      line_no:
      # Which day an instant falls on depends on the zone, so the rule has to name one.
      order_date_key: date_key(orders.ordered_at, 'UTC')
      customer_sk: customer.customer_sk
      product:
      quantity:
      # Types are inferred. A declared unit is checked against the rule's.
      amount: { unit: USD, rule: Line Amount }
      cost: { unit: USD, rule: Line Cost }

  mart.sales_totals:
    description: One row, for all paid sales.
    owner: finance
    from: warehouse.fact_sales
    key: [currency]
    on_error: block
    steps:
      - aggregate:
          measures:
            paid_lines: count(*)
            orders: count(distinct order_id)
            units: sum(quantity)
            gmv: sum(amount)
            cost: sum(cost)
    columns:
      currency: { value: USD }
      paid_lines: { unit: line }
      orders: { unit: order }
      units:
      gmv:
      cost:
      profit: gmv - cost
