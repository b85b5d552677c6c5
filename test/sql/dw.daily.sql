with read_dw_sales as (
  select placed, amount
  from dw.sales
),
aggregate as (
  select placed as placed_2, count(*) as lines_count, max(amount) as largest_max
  from read_dw_sales
  group by placed
)
select
  placed_2 as placed,
  cast(lines_count as bigint) as lines,
  cast(largest_max as decimal(20,2)) as largest
from aggregate
