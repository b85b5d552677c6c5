# yaml-language-server: $schema=../../schema/mapwright.schema.json
# AtlasMart sells homeware. The shop and all of its data are invented.
#
#   model/sources.yaml     what the systems deliver, and what is promised of it
#   model/sales.yaml       a customer history, sales keyed at the time of the order, and their totals
#   model/inventory.yaml   a daily stock count that loads whole or not at all
name: atlasmart

params:
  stock_positions: { type: integer, default: 6, description: The pairs of depot and product in a complete stock count }

# A value outside its set is a fault, and a misspelt code in a rule is an error in `check`.
codes:
  order_status: { paid: Payment settled, pending: Awaiting payment, cancelled: Cancelled before payment }
  segment: [Consumer, Business, Unknown]

# Purchasing counts in cents and sales in dollars. `check` refuses to mix the two without `convert`.
units:
  cent: 0.01 USD

# Said once, so that every mapping means the same by it.
concepts:
  Paid Order: { on: erp.orders, rule: status = 'paid' }

# These carry lineage on to the people who depend on a column.
metrics:
  paid_gmv: { from: warehouse.fact_sales, rule: sum(amount), unit: USD }
products:
  sales_dashboard: { metrics: [paid_gmv], owner: finance }
