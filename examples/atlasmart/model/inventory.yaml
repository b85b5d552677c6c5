# yaml-language-server: $schema=../../../schema/mapwright.schema.json
# To see this load block, remove or repeat a line of data/stock_count.csv and run again.
targets:
  warehouse.fact_inventory:
    description: Stock on hand, by day. It adds up across depots and products, but not across days.
    owner: logistics
    from: wms.stock_count
    # A position that is counted twice repeats this key.
    key: [counted_on, depot, product]
    # Each day is added to those before. The same count again adds nothing; one that rewrites a day blocks.
    load: append
    # Part of a count would read as stock that has gone, so any fault leaves the table as it was.
    on_error: block
    # A check that aggregates is about the whole load.
    checks:
      one_day: min(counted_on) = max(counted_on)
      complete: count(*) >= params.stock_positions
