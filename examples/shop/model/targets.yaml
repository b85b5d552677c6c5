# yaml-language-server: $schema=../../../schema/mapwright.schema.json
targets:
  mart.sales:
    description: One row for each line of a paid order.
    from: shop.order_lines
    key: [order_id, line_no]
    # Two lines are faulty: one has the quantity "two", and one a product that does not exist.
    on_error: quarantine
    steps:
      - derive:
          amount: quantity * unit_price
      # Orders and products are joined for you, along the references of shop.order_lines.
      - filter: orders.status = 'paid'
    columns:
      order_id:
      line_no:
      ordered_on: orders.ordered_on
      product: products.name
      category: products.category
      quantity:
      amount:

  mart.revenue_by_category:
    load: view
    from: mart.sales
    steps:
      - aggregate:
          by: [category]
          measures:
            orders: count(distinct order_id)
            items: sum(quantity)
            revenue: sum(amount)
