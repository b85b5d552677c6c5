# yaml-language-server: $schema=../../../schema/mapwright.schema.json
sources:
  shop.products:
    file: data/products.csv
    key: [sku]
    columns:
      sku: text
      name: text
      category: { type: text, required: true }

  shop.orders:
    file: data/orders.csv
    key: [order_id]
    columns:
      order_id: integer
      ordered_on: { type: date, format: DD/MM/YYYY }
      status: text

  shop.order_lines:
    file: data/order_lines.csv
    key: [order_id, line_no]
    columns:
      order_id: { type: integer, references: shop.orders.order_id }
      line_no: integer
      sku: { type: text, references: shop.products.sku }
      quantity: { type: integer, check: quantity > 0 }
      unit_price: decimal(8,2)
